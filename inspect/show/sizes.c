/* The table of layouts, by size or by waste. */
#include "inspect/show/holes.h"
#include "inspect/show/show.h"
#include "inspect/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct row {
	uint64_t rank;
	d2c_id id;
	const char *name;
	uint64_t size, waste;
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

bool d2c_show_sizes(const struct d2c_catalog *catalog, const d2c_id_list *records,
		    const struct d2c_show_options *options, FILE *out, struct d2c_error *err)
{
	static const char heading[] = "      size      waste  holes    padding  members  name";
	struct row *rows = calloc(records->count + 1, sizeof(*rows));

	if (!rows)
		return d2c_fail_memory(err);
	for (size_t i = 0; i < records->count; i++)
		rows[i] = make_row(catalog, records->at[i], options->order);
	qsort(rows, records->count, sizeof(*rows), compare_rows);

	d2c_write_text(out, options->colour ? D2C_BOLD : D2C_PLAIN, heading, strlen(heading));
	fputc('\n', out);
	for (const struct row *row = rows; row < rows + records->count; row++) {
		const struct d2c_graph *graph = catalog->graph;

		fprintf(out, "%10" PRIu64 " %10" PRIu64 " %6u %10" PRIu64 " %8u  %s ", row->size,
			row->waste, row->usage.holes, row->usage.padding.bytes,
			d2c_graph_type(graph, d2c_layout_behind(catalog, row->id))->item_count,
			d2c_kind_name(d2c_graph_type(graph, row->id)->kind));
		d2c_print_text(out, row->name);
		fputc('\n', out);
	}
	free(rows);
	return true;
}
