#include "inspect/show/answers.h"

#include "inspect/show/classes.h"
#include "inspect/show/parts.h"
#include "inspect/show/sizes.h"
#include "inspect/show/users.h"

#include <inttypes.h>
#include <stdlib.h>

/* The answers from one place. */
struct answerer {
	struct d2c_place *place;
	enum d2c_question question;
	struct d2c_report report;
	d2c_id_list records; /* that are asked about as a whole */
	bool has_dwarf;	     /* and `declared` is from it */
	struct d2c_declared declared;
	struct d2c_reordering reordering;
};

static bool needs_alignments(const struct answerer *a)
{
	return a->question == D2C_ASK_ORDER ||
	       (a->question == D2C_ASK_SIZES && a->report.options->order == D2C_BY_SAVING);
}

/* Only --source cannot do without it. Other questions do not fail for a container's sake either. */
static bool read_dwarf(struct answerer *a, const struct d2c_load_options *load,
		       struct d2c_error *err)
{
	const d2c_id_list none = { 0 };

	a->has_dwarf =
		d2c_declared_read(&a->declared, a->place->types,
				  a->question == D2C_ASK_SOURCE ? &a->records : &none, load, err);
	if (a->has_dwarf || err->code == D2C_ERROR_NO_MEMORY)
		return a->has_dwarf;
	if (a->question == D2C_ASK_SOURCE)
		return d2c_fail_within(err, "--source needs DWARF");
	return err->code == D2C_ERROR_NO_DWARF || !needs_alignments(a);
}

static bool prepare(struct answerer *a, const struct d2c_load_options *load, struct d2c_error *err)
{
	struct d2c_place *place = a->place;
	const struct d2c_types *types = place->types;
	bool is_stored = types->format != &d2c_dwarf_format;
	bool has_vtables = a->question != D2C_ASK_USERS && d2c_has_vtables(types->graph);

	for (size_t i = 0; i < place->subjects.count; i++) {
		const struct d2c_subject *subject = &place->subjects.at[i];

		if (*subject->part && a->question != D2C_ASK_LAYOUT)
			return d2c_fail(err, "this option takes a whole type; leave out '%s'",
					subject->part);
		if (!*subject->part && !D2C_PUSH(&a->records, subject->id))
			return d2c_fail_memory(err);
	}
	if ((a->question == D2C_ASK_SOURCE || needs_alignments(a) || (has_vtables && is_stored)) &&
	    !read_dwarf(a, load, err))
		return false;
	return (!has_vtables || d2c_flag_virtual_bases(types->graph, &place->catalog,
						       is_stored && !a->has_dwarf, err)) &&
	       (!needs_alignments(a) ||
		d2c_alignments_init(&a->reordering.alignments, &place->catalog,
				    a->has_dwarf ? &a->declared : NULL, types->object, err));
}

static bool show_definitions(struct d2c_report *report, d2c_id_list records, struct d2c_error *err)
{
	if (!report->json)
		return d2c_show(report->catalog, &records, report->options, report->out, err);
	for (size_t i = 0; i < records.count; i++) {
		d2c_open_answer(report, "definition", records.at[i]);
		d2c_json_record(report, records.at[i]);
		d2c_json_close_object(report->json);
	}
	return true;
}

/* Definitions that follow each other are printed together, which sets the blank lines. */
static bool show_layouts(struct answerer *a, struct d2c_error *err)
{
	d2c_id_list run = { .at = a->records.at };

	for (size_t i = 0; i < a->place->subjects.count; i++) {
		const struct d2c_subject *subject = &a->place->subjects.at[i];

		run.count += !*subject->part;
		if (!*subject->part)
			continue;
		if (!show_definitions(&a->report, run, err) ||
		    !d2c_show_part(&a->report, subject->id, subject->part, err))
			return false;
		if (run.count)
			run = (d2c_id_list){ .at = run.at + run.count };
	}
	return show_definitions(&a->report, run, err);
}

static void show_source(struct answerer *a, d2c_id id)
{
	struct d2c_report *report = &a->report;
	const struct d2c_graph *graph = report->catalog->graph;
	const char *kind = d2c_kind_name(d2c_graph_type(graph, id)->kind),
		   *name = d2c_type_name(graph, id);
	uint32_t next = a->declared.records[id].first_place;

	if (!next)
		d2c_print_line(report, D2C_FAINT, "/* %s %s: the DWARF gives no place */", kind,
			       name);
	if (report->json) {
		d2c_open_answer(report, "source", id);
		d2c_json_open_array(report->json, "places");
	}
	while (next) {
		const struct d2c_source_place *place = &a->declared.places.at[next - 1];

		next = place->next;
		d2c_print_line(report, D2C_PLAIN, "%s:%" PRIu64 ": %s %s", place->file, place->line,
			       kind, name);
		if (!report->json)
			continue;
		d2c_json_open_object(report->json, NULL);
		d2c_json_string(report->json, "path", place->file);
		d2c_json_uint(report->json, "line", place->line);
		d2c_json_close_object(report->json);
	}
	if (report->json) {
		d2c_json_close_array(report->json);
		d2c_json_close_object(report->json);
	}
}

struct reordered {
	d2c_id copy;
	uint64_t old_size, size;
	bool is_guessed, is_fixed;
};

static bool show_order(struct d2c_report *report, struct reordered order, struct d2c_error *err)
{
	uint64_t saving = order.old_size - order.size;

	if (report->json) {
		d2c_open_answer(report, "order", order.copy);
		d2c_json_uint(report->json, "old_size", order.old_size);
		d2c_json_uint(report->json, "saving", saving);
		d2c_json_bool(report->json, "alignment_guessed", order.is_guessed);
		d2c_json_record(report, order.copy);
		d2c_json_close_object(report->json);
		return true;
	}
	if (!d2c_show(report->catalog, &(d2c_id_list){ &order.copy, 1, 1 }, report->options,
		      report->out, err))
		return false;
	if (saving)
		d2c_print_line(report, D2C_GREEN, "/* saves %" PRIu64 " of %" PRIu64 " bytes */",
			       saving, order.old_size);
	else if (order.is_fixed)
		d2c_print_line(report, D2C_FAINT,
			       "/* unchanged: members overlap, or a gap is not for alignment */");
	else
		d2c_print_line(report, D2C_FAINT, "/* unchanged: no smaller order was found */");
	if (order.is_guessed)
		d2c_print_line(report, D2C_YELLOW, "/* " D2C_GUESS_REMARK " */");
	return true;
}

/* Each order becomes a record of its own, and so is printed like any other. */
static bool show_orders(struct answerer *a, struct d2c_error *err)
{
	struct d2c_place *place = a->place;
	struct d2c_reordering *reordering = &a->reordering;
	struct d2c_graph *graph = place->types->graph;
	struct reordered *orders = calloc(a->records.count + 1, sizeof(*orders));
	bool ok = orders || d2c_fail_memory(err);

	for (size_t i = 0; ok && i < a->records.count; i++) {
		d2c_id layout = d2c_layout_behind(&place->catalog, a->records.at[i]);

		ok = d2c_reorder(reordering, layout, err);
		if (ok)
			orders[i] = (struct reordered){
				d2c_add_reordered(reordering, graph, a->records.at[i]),
				place->catalog.entries[layout].size, reordering->size,
				reordering->is_guessed,
				reordering->alignments.of_type[layout].is_fixed
			};
	}
	ok = ok && d2c_graph_ok(graph, err);
	if (ok) {
		d2c_catalog_free(&place->catalog);
		ok = d2c_catalog_init(&place->catalog, graph, place->types->first_own, err);
	}
	for (size_t i = 0; ok && i < a->records.count; i++) {
		if (i && !a->report.json)
			fputc('\n', a->report.out);
		ok = show_order(&a->report, orders[i], err);
	}
	free(orders);
	return ok;
}

static bool answer(struct answerer *a, struct d2c_error *err)
{
	struct d2c_report *report = &a->report;
	bool ok = true;

	switch (a->question) {
	case D2C_ASK_LAYOUT:
		return show_layouts(a, err);
	case D2C_ASK_SIZES:
		return d2c_show_sizes(report, &a->records, &a->reordering, err);
	case D2C_ASK_PICTURE:
		return d2c_show_svg(report->catalog, &a->records, report->options, report->out,
				    err);
	case D2C_ASK_ORDER:
		return show_orders(a, err);
	case D2C_ASK_USERS:
		for (size_t i = 0; ok && i < a->records.count; i++)
			ok = d2c_show_users(report, a->records.at[i], err);
		break;
	case D2C_ASK_SOURCE:
		for (size_t i = 0; i < a->records.count; i++)
			show_source(a, a->records.at[i]);
		break;
	}
	return ok;
}

static bool answer_in_place(struct answerer *a, struct d2c_error *err)
{
	struct d2c_report *report = &a->report;
	const char *member = report->member;

	if (a->place->is_unexpected && a->question != D2C_ASK_PICTURE)
		d2c_print_line(report, D2C_FAINT, "/* from the %s of %s%s%s%s */", report->format,
			       report->file, member ? "(" : "", member ? member : "",
			       member ? ")" : "");
	if (!answer(a, err))
		return false;
	if (needs_alignments(a) && !a->has_dwarf)
		d2c_print_line(report, D2C_FAINT,
			       "/* %s states no alignment: one that left no gap is not seen */",
			       report->format);
	return !(report->line.failed || report->spelling.failed) || d2c_fail_memory(err);
}

/* Drops the records that the question does not fit, and fails if no place has any left. */
static bool keep_fitting(struct answerer *all, size_t count, struct d2c_error *err)
{
	bool any = false;

	for (struct answerer *a = all; a < all + count; a++) {
		size_t kept = 0;

		for (size_t i = 0; i < a->records.count; i++) {
			d2c_id id = a->records.at[i];
			unsigned kind = d2c_graph_type(a->report.catalog->graph, id)->kind;

			if (a->question == D2C_ASK_USERS
				    ? !d2c_is_symbol(kind) && kind != D2C_SECTION
				    : d2c_layout_behind(a->report.catalog, id) != 0)
				a->records.at[kept++] = id;
		}
		a->records.count = kept;
		any |= kept;
	}
	return any ||
	       d2c_fail(err, "none of these is a %s",
			all->question == D2C_ASK_USERS ? "type"
						       : "struct or union that the file defines");
}

static bool answer_all(struct answerer *all, size_t count, bool is_choosy, struct d2c_json *json,
		       struct d2c_error *err)
{
	bool ok = true, is_first = true;

	if (json) {
		d2c_json_open_object(json, NULL);
		d2c_json_open_array(json, "answers");
	}
	for (struct answerer *a = all; ok && a < all + count; a++) {
		if (is_choosy && !a->records.count)
			continue;
		if (!is_first && !json)
			fputc('\n', a->report.out);
		is_first = false;
		ok = answer_in_place(a, err);
	}
	if (ok && json) {
		d2c_json_close_array(json);
		d2c_json_close_object(json);
	}
	return ok;
}

bool d2c_answer(struct d2c_places *places, enum d2c_question question,
		const struct d2c_show_options *options, bool as_json, FILE *out,
		struct d2c_error *err)
{
	size_t count = places->found.count;
	struct answerer *all = calloc(count + 1, sizeof(*all));
	struct d2c_json json = { .out = out, .indent = 2 };
	bool is_choosy =
		places->word_count && question != D2C_ASK_LAYOUT && question != D2C_ASK_SOURCE;
	bool ok = true;

	if (!all)
		return d2c_fail_memory(err);
	if (question == D2C_ASK_PICTURE && count > 1)
		ok = d2c_fail(
			err, "a picture is of one set of types, and these are from %zu; name fewer",
			count);
	for (size_t i = 0; ok && i < count; i++) {
		struct d2c_place *place = &places->found.at[i];

		all[i].place = place;
		all[i].question = question;
		all[i].report = (struct d2c_report){ &place->catalog,
						     options,
						     out,
						     as_json ? &json : NULL,
						     place->file,
						     place->member,
						     .format = place->types->format->name };
		ok = prepare(&all[i], places->load, err);
	}
	ok = ok && (!is_choosy || keep_fitting(all, count, err));
	ok = ok && answer_all(all, count, is_choosy, as_json ? &json : NULL, err);
	for (struct answerer *a = all; a < all + count; a++) {
		free(a->records.at);
		d2c_declared_free(&a->declared);
		d2c_reordering_free(&a->reordering);
		d2c_buffer_free(&a->report.line);
		d2c_buffer_free(&a->report.spelling);
	}
	free(all);
	return ok;
}
