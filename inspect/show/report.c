#include "inspect/show/report.h"

#include "graph/declare.h"
#include "inspect/show/holes.h"

#include <stdarg.h>

void d2c_print_line(struct d2c_report *report, enum d2c_colour colour, const char *format, ...)
{
	va_list arguments;
	size_t length;

	if (report->json)
		return;
	va_start(arguments, format);
	length = (size_t)vsnprintf(NULL, 0, format, arguments);
	va_end(arguments);
	if (!d2c_buffer_reserve(&report->line, length + 1))
		return;
	va_start(arguments, format);
	vsnprintf((char *)report->line.data, length + 1, format, arguments);
	va_end(arguments);
	d2c_write_text(report->out, report->options->colour ? colour : D2C_PLAIN,
		       (const char *)report->line.data, length);
	fputc('\n', report->out);
}

void d2c_print_words(struct d2c_report *report, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		d2c_put_text(&report->line, words[i]);
	d2c_print_text(report->out, d2c_buffer_text(&report->line));
	fputc('\n', report->out);
	report->line.size = 0;
}

void d2c_open_answer(const struct d2c_report *report, const char *sort, d2c_id id)
{
	const struct d2c_graph *graph = report->catalog->graph;

	d2c_json_open_object(report->json, NULL);
	d2c_json_string(report->json, "answer", sort);
	d2c_json_string(report->json, "file", report->file);
	d2c_json_string(report->json, "archive_member", report->member);
	d2c_json_string(report->json, "format", report->format);
	d2c_json_string(report->json, "kind", d2c_kind_name(d2c_graph_type(graph, id)->kind));
	d2c_json_string(report->json, "name", d2c_type_name(graph, id));
}

const char *d2c_spell_type(struct d2c_report *report, d2c_id type)
{
	report->spelling.size = 0;
	d2c_put_declaration(&report->spelling, report->catalog->graph, type, "");
	return d2c_buffer_text(&report->spelling);
}

void d2c_json_place(struct d2c_report *report, d2c_id type, uint64_t offset, uint32_t width)
{
	d2c_json_string(report->json, "type", d2c_spell_type(report, type));
	d2c_json_uint(report->json, "offset", offset / 8);
	d2c_json_uint(report->json, "size", report->catalog->entries[type].size);
	if (width) {
		d2c_json_uint(report->json, "bit_offset", offset);
		d2c_json_uint(report->json, "bits", width);
	}
}

static void put_members(struct d2c_report *report, d2c_id id, uint64_t base, unsigned depth,
			uint64_t *opened)
{
	const struct d2c_graph *graph = report->catalog->graph;
	const struct d2c_item *members = d2c_graph_items(graph, id);
	uint32_t count = d2c_graph_type(graph, id)->item_count;

	*opened += count;
	d2c_json_open_array(report->json, "members");
	for (const struct d2c_item *member = members; member < members + count; member++) {
		const struct d2c_catalog_entry *entry = &report->catalog->entries[member->type];
		uint64_t offset = base + d2c_member_offset(member);

		d2c_json_open_object(report->json, NULL);
		d2c_json_string(report->json, "name", d2c_graph_text(graph, member->name));
		d2c_json_place(report, member->type, offset, d2c_member_width(member));
		if (d2c_is_aggregate(d2c_graph_type(graph, entry->bare)->kind) &&
		    (report->options->expand || !d2c_graph_type(graph, entry->leaf)->name) &&
		    depth < D2C_MAX_OPENED_DEPTH && *opened < D2C_MAX_OPENED_MEMBERS)
			put_members(report, entry->bare, offset, depth + 1, opened);
		d2c_json_close_object(report->json);
	}
	d2c_json_close_array(report->json);
}

static void put_layout(struct d2c_report *report, d2c_id id)
{
	struct d2c_usage usage = d2c_usage_of(report->catalog, id);
	uint64_t opened = 0;

	d2c_json_uint(report->json, "holes", usage.holes);
	d2c_json_uint(report->json, "hole_bytes", usage.in_holes.bytes);
	d2c_json_uint(report->json, "padding", usage.padding.bytes);
	d2c_json_bool(report->json, "partial",
		      d2c_graph_type(report->catalog->graph, id)->flags & D2C_PARTIAL);
	put_members(report, id, 0, 0, &opened);
}

static void put_enumerators(const struct d2c_report *report, d2c_id id)
{
	const struct d2c_graph *graph = report->catalog->graph;
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const struct d2c_item *items = d2c_graph_items(graph, id);

	d2c_json_open_array(report->json, "enumerators");
	for (uint32_t i = 0; i < type->item_count; i++) {
		d2c_json_open_object(report->json, NULL);
		d2c_json_string(report->json, "name", d2c_graph_text(graph, items[i].name));
		if (type->flags & D2C_SIGNED)
			d2c_json_int(report->json, "value", (int64_t)items[i].value);
		else
			d2c_json_uint(report->json, "value", items[i].value);
		d2c_json_close_object(report->json);
	}
	d2c_json_close_array(report->json);
}

static void put_variables(struct d2c_report *report, d2c_id section)
{
	const struct d2c_graph *graph = report->catalog->graph;
	const struct d2c_item *entries = d2c_graph_items(graph, section);

	d2c_json_open_array(report->json, "variables");
	for (uint32_t i = 0; i < d2c_graph_type(graph, section)->item_count; i++) {
		d2c_json_open_object(report->json, NULL);
		d2c_json_string(report->json, "name", d2c_type_name(graph, entries[i].type));
		d2c_json_place(report, entries[i].type, 8 * (uint64_t)d2c_entry_offset(&entries[i]),
			       0);
		d2c_json_close_object(report->json);
	}
	d2c_json_close_array(report->json);
}

void d2c_json_record(struct d2c_report *report, d2c_id id)
{
	const struct d2c_catalog *catalog = report->catalog;
	const struct d2c_type *type = d2c_graph_type(catalog->graph, id);
	struct d2c_variable_place place = d2c_catalog_place(catalog, id);
	d2c_id layout = d2c_layout_behind(catalog, id);

	d2c_json_uint(report->json, "size", catalog->entries[id].size);
	if (type->kind == D2C_SECTION)
		put_variables(report, id);
	else
		d2c_json_string(report->json, "type",
				d2c_spell_type(report, type->kind == D2C_TYPEDEF ? type->ref : id));
	if (place.section) {
		d2c_json_string(report->json, "section",
				d2c_type_name(catalog->graph, place.section));
		d2c_json_uint(report->json, "offset", place.offset);
	}
	if (layout)
		put_layout(report, layout);
	else if (d2c_bare_type(catalog, id)->kind == D2C_ENUM)
		put_enumerators(report, catalog->entries[id].bare);
}
