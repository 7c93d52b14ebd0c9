#include "inspect/show/sizes.h"

#include "inspect/show/holes.h"
#include "inspect/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct row {
	uint64_t rank;
	d2c_id id;
	const char *name;
	uint64_t size, waste, saving;
	bool is_guessed;
	struct d2c_usage usage;
};

static struct row make_row(const struct d2c_catalog *catalog, d2c_id id, enum d2c_size_order order)
{
	struct row row = { .id = id,
			   .name = d2c_type_name(catalog->graph, id),
			   .size = catalog->entries[id].size,
			   .usage = d2c_usage_of(catalog, d2c_layout_behind(catalog, id)) };

	row.waste = row.usage.in_holes.bytes + row.usage.padding.bytes +
		    (row.usage.in_holes.bits + row.usage.padding.bits) / 8;
	row.rank = order == D2C_BY_WASTE ? row.waste : row.size;
	return row;
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int by_name = strcmp(a->name, b->name);

	if (a->rank != b->rank)
		return a->rank > b->rank ? -1 : 1;
	return by_name ? by_name : (a->id > b->id) - (a->id < b->id);
}

static void print_row(const struct d2c_report *report, const struct row *row)
{
	const struct d2c_graph *graph = report->catalog->graph;
	uint32_t members =
		d2c_graph_type(graph, d2c_layout_behind(report->catalog, row->id))->item_count;
	bool has_saving = report->options->order == D2C_BY_SAVING;
	struct d2c_json *json = report->json;

	if (json) {
		d2c_open_answer(report, "size", row->id);
		d2c_json_uint(json, "size", row->size);
		d2c_json_uint(json, "waste", row->waste);
		d2c_json_uint(json, "holes", row->usage.holes);
		d2c_json_uint(json, "padding", row->usage.padding.bytes);
		d2c_json_uint(json, "member_count", members);
		if (has_saving) {
			d2c_json_uint(json, "saving", row->saving);
			d2c_json_bool(json, "alignment_guessed", row->is_guessed);
		}
		d2c_json_close_object(json);
		return;
	}
	if (has_saving)
		fprintf(report->out, "%9" PRIu64 "%c", row->saving, row->is_guessed ? '?' : ' ');
	fprintf(report->out, "%10" PRIu64 " %10" PRIu64 " %6u %10" PRIu64 " %8u  %s ", row->size,
		row->waste, row->usage.holes, row->usage.padding.bytes, members,
		d2c_kind_name(d2c_graph_type(graph, row->id)->kind));
	d2c_print_text(report->out, row->name);
	fputc('\n', report->out);
}

static bool find_saving(const struct d2c_report *report, struct d2c_reordering *reordering,
			struct row *row, struct d2c_error *err)
{
	if (row->waste &&
	    !d2c_reorder(reordering, d2c_layout_behind(report->catalog, row->id), err))
		return false;
	row->rank = row->saving = row->waste ? row->size - reordering->size : 0;
	row->is_guessed = reordering->is_guessed;
	return true;
}

bool d2c_show_sizes(struct d2c_report *report, const d2c_id_list *records,
		    struct d2c_reordering *reordering, struct d2c_error *err)
{
	bool by_saving = report->options->order == D2C_BY_SAVING, any_guess = false;
	struct row *rows = calloc(records->count + 1, sizeof(*rows));
	bool ok = rows || d2c_fail_memory(err);
	size_t count = 0;

	for (size_t i = 0; ok && i < records->count; i++) {
		rows[count] = make_row(report->catalog, records->at[i], report->options->order);
		ok = !by_saving || find_saving(report, reordering, &rows[count], err);
		count += !by_saving || rows[count].saving;
	}
	if (ok) {
		qsort(rows, count, sizeof(*rows), compare_rows);
		d2c_print_line(report, D2C_BOLD,
			       "%s      size      waste  holes    padding  members  name",
			       by_saving ? "   saving " : "");
	}
	for (size_t i = 0; ok && i < count; i++) {
		print_row(report, &rows[i]);
		any_guess |= rows[i].is_guessed;
	}
	if (any_guess)
		d2c_print_line(report, D2C_FAINT, "/* ?: " D2C_GUESS_REMARK " */");
	free(rows);
	return ok;
}
