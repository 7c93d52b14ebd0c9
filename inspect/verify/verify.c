#include "inspect/catalog.h"
#include "inspect/verify/verifier.h"
#include "support/texts.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
	MAX_REPORTED = 10
};

static void report(const struct d2c_check *check, enum d2c_severity severity, const char *text)
{
	const struct d2c_verify_options *options = check->verifier->options;
	char line[1024];

	snprintf(line, sizeof(line), "%s: %s", d2c_format_name(check->stored.format), text);
	options->report(options->context, severity, line);
}

void d2c_find(struct d2c_check *check, enum d2c_severity severity, const char *format, ...)
{
	va_list arguments;
	char text[1000];

	++*(severity == D2C_FAULT ? &check->verdict->faults : &check->verdict->warnings);
	if (++check->reported[severity] > MAX_REPORTED)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	report(check, severity, text);
}

void d2c_end_step(struct d2c_check *check)
{
	for (enum d2c_severity severity = D2C_FAULT; severity <= D2C_WARNING; severity++) {
		char text[48];

		if (check->reported[severity] > MAX_REPORTED) {
			snprintf(text, sizeof(text), "and %" PRIu64 " more like these",
				 check->reported[severity] - MAX_REPORTED);
			report(check, severity, text);
		}
		check->reported[severity] = 0;
	}
}

/* Whether a member of one of the parent's types runs into the next. */
static bool overlaps_next(const struct d2c_catalog *catalog, const struct d2c_item *member)
{
	uint64_t offset = d2c_member_offset(member), next = d2c_member_offset(member + 1);

	/* C++ lays members into the padding of a base class, which is a member without a name. */
	return member->name && catalog->entries[member->type].core < catalog->first_own &&
	       offset < next && next < offset + d2c_member_bits(catalog, member);
}

static void check_aggregate(struct d2c_check *check, const struct d2c_catalog *catalog, d2c_id id)
{
	const struct d2c_graph *graph = catalog->graph;
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const struct d2c_item *members = d2c_graph_items(graph, id);

	for (uint32_t i = 0; i < type->item_count; i++)
		if (d2c_member_offset(&members[i]) + d2c_member_bits(catalog, &members[i]) >
			    d2c_bits_of(type->size) ||
		    (i + 1 < type->item_count && overlaps_next(catalog, &members[i])))
			d2c_find(check, D2C_FAULT, "%s %s: member %s is too large for its place%s",
				 d2c_kind_name(type->kind),
				 type->name ? d2c_type_name(graph, id) : "{...}",
				 d2c_graph_text(graph, members[i].name),
				 check->stored.is_child ? ": wrong parent?" : "");
}

/* This shows a wrong parent without DWARF, if its types are larger than the child was made for. */
static bool check_members_fit(struct d2c_check *check, struct d2c_error *err)
{
	const struct d2c_graph *graph = &check->loaded->graph;
	struct d2c_catalog catalog;
	bool ok = d2c_catalog_init(&catalog, graph, check->loaded->first_own, err);

	for (d2c_id id = catalog.first_own; ok && id < d2c_graph_end(graph); id++)
		if (d2c_is_aggregate(d2c_graph_type(graph, id)->kind))
			check_aggregate(check, &catalog, id);
	d2c_catalog_free(&catalog);
	d2c_end_step(check);
	return ok;
}

static bool check_ctf(struct d2c_check *check, struct d2c_error *err)
{
	const struct d2c_ctf_view *view = &check->stored.ctf;
	const char *parent = check->parent.input.path;
	struct d2c_error fault;

	if (!d2c_ctf_check_symbols(view, &fault))
		d2c_find(check, D2C_FAULT, "%s", fault.text);
	/* DTrace and mdb go by this name alone, but a file may have been renamed. */
	if (view->is_child && *view->parent_name &&
	    strcmp(view->parent_name, d2c_base_name(parent)) != 0)
		d2c_find(check, D2C_WARNING, "it names its parent '%s', not '%s'",
			 view->parent_name, d2c_base_name(parent));
	d2c_end_step(check);
	return check_members_fit(check, err);
}

static enum d2c_source source_of(enum d2c_format format)
{
	return format == D2C_FORMAT_CTF ? D2C_SOURCE_CTF : D2C_SOURCE_BTF;
}

static bool read_container(struct d2c_check *check, enum d2c_format format, struct d2c_error *err)
{
	const struct d2c_input *input = &check->verifier->input;
	struct d2c_stored *stored = &check->stored;
	const char *parent = check->verifier->options->load.parent;
	struct d2c_load_options load = { .source = source_of(format) };

	if (!d2c_stored_open(stored, input, format, err))
		return false;
	load.parent = stored->is_child ? parent : NULL;
	if (load.parent && !d2c_parent_read(&check->parent, parent, format, &check->names, err))
		return false;
	if (d2c_stored_read(stored, load.parent ? &check->parent.stored : NULL, &check->names, NULL,
			    err) &&
	    d2c_load_types(input->path, &load, &check->loaded, err))
		return true;
	return load.parent && !strstr(err->text, "wrong parent")
		       ? d2c_fail_within(err, "wrong parent, or damaged")
		       : false;
}

static bool run_checks(struct d2c_check *check, enum d2c_format format, struct d2c_error *err)
{
	if (!read_container(check, format, err))
		return false;
	check->verdict->types = format == D2C_FORMAT_CTF ? check->stored.ctf.type_count
							 : check->stored.btf.view.count;
	if (format == D2C_FORMAT_CTF)
		return check_ctf(check, err) && d2c_check_against_dwarf(check, err);
	return d2c_check_btf(check, err) &&
	       (!check->stored.is_child || check_members_fit(check, err)) &&
	       d2c_check_against_dwarf(check, err);
}

static void verify_container(struct d2c_verifier *verifier, enum d2c_format format,
			     struct d2c_verdict *verdict)
{
	struct d2c_check check = { .verifier = verifier, .verdict = verdict };
	struct d2c_error err;

	d2c_names_init(&check.names, NULL);
	verdict->is_present = true;
	if (!run_checks(&check, format, &err)) {
		d2c_end_step(&check);
		d2c_find(&check, D2C_FAULT, "%s", err.text);
	}
	d2c_loaded_free(check.loaded);
	d2c_stored_free(&check.stored);
	d2c_parent_free(&check.parent);
	d2c_names_free(&check.names);
}

bool d2c_verify(const char *path, const struct d2c_verify_options *options,
		struct d2c_verdict verdicts[D2C_FORMAT_COUNT], struct d2c_error *err)
{
	static const char *const missing[] = { [D2C_SOURCE_ANY] = "CTF or BTF",
					       [D2C_SOURCE_CTF] = "CTF",
					       [D2C_SOURCE_BTF] = "BTF" };
	struct d2c_verifier verifier = { .options = options };
	enum d2c_source source = options->load.source;
	bool ok = d2c_input_open(&verifier.input, path, err), any = false;

	for (enum d2c_format format = 0; format < D2C_FORMAT_COUNT; format++) {
		verdicts[format] = (struct d2c_verdict){ 0 };
		if (ok && (!source || source == source_of(format)) &&
		    d2c_input_holds(&verifier.input, format))
			verify_container(&verifier, format, &verdicts[format]);
		any |= verdicts[format].is_present;
	}
	d2c_analysis_free(&verifier.analysis);
	d2c_input_close(&verifier.input);
	return ok &&
	       (any || d2c_fail_as(err, D2C_ERROR_NO_CONTAINER,
				   "holds no %s to verify; convert it first", missing[source]));
}
