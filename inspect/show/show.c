#include "inspect/show/show.h"

#include "graph/declare.h"
#include "inspect/show/holes.h"
#include "inspect/text.h"

#include <inttypes.h>

enum {
	TAB_WIDTH = 8,
	/* Columns are as pahole has them, and widen for a layout that needs it, up to a limit. */
	NAME_COLUMN = 35,
	MAX_NAME_COLUMN = 64,
	NAME_WIDTH = 22,
	MAX_NAME_WIDTH = 36,
};

struct printer {
	const struct d2c_catalog *catalog;
	const struct d2c_graph *graph;
	const struct d2c_show_options *options;
	FILE *out; /* NULL on the dry run that finds the widths */
	struct d2c_buffer scratch;
	size_t column, name_start;
	size_t name_column, name_width;
	bool wants_blank_line;
	unsigned depth;
	uint64_t opened_members;
	uint64_t cache_line; /* the number of the last one that was marked */
};

/* A declaration, cut where the body of its specifier would stand. */
struct spelling {
	struct d2c_buffer text;
	size_t specifier_start, specifier_end;
	d2c_id specifier;
	bool derived;
};

static void print_part(struct printer *p, enum d2c_colour colour, const char *text, size_t length)
{
	if (p->out)
		d2c_write_text(p->out, p->options->colour ? colour : D2C_PLAIN, text, length);
	p->column += length;
}

static void print_word(struct printer *p, enum d2c_colour colour, const char *text)
{
	print_part(p, colour, text, strlen(text));
}

/* Prints the scratch text, and empties it. */
static void print_scratch(struct printer *p, enum d2c_colour colour)
{
	print_word(p, colour, d2c_buffer_text(&p->scratch));
	p->scratch.size = 0;
}

static void print_control(const struct printer *p, char control)
{
	if (p->out)
		fputc(control, p->out);
}

/* Starts a line, after a blank one if that is wanted. */
static void print_indent(struct printer *p)
{
	if (p->wants_blank_line)
		print_control(p, '\n');
	p->wants_blank_line = false;
	for (unsigned i = 0; i < p->depth; i++)
		print_control(p, '\t');
	p->column = (size_t)p->depth * TAB_WIDTH;
}

/* One space at least. */
static void print_spaces_to(struct printer *p, size_t column)
{
	do
		print_word(p, D2C_PLAIN, " ");
	while (p->column < column);
}

/* A line with a comment that holds the scratch text. */
static void print_remark(struct printer *p, enum d2c_colour colour)
{
	print_indent(p);
	print_word(p, colour, "/* ");
	print_scratch(p, colour);
	print_word(p, colour, " */");
	print_control(p, '\n');
}

static void print_gap(struct printer *p, struct d2c_gap gap, const char *what)
{
	const uint64_t counts[] = { gap.bits, gap.bytes };

	p->wants_blank_line |= gap.bits || gap.bytes;
	for (size_t i = 0; i < D2C_COUNT_OF(counts); i++) {
		if (!counts[i])
			continue;
		d2c_put_text(&p->scratch, "XXX ");
		d2c_put_count(&p->scratch, counts[i], i ? "byte" : "bit");
		d2c_put_text(&p->scratch, what);
		print_remark(p, D2C_RED);
	}
	p->wants_blank_line |= gap.bits || gap.bytes;
}

/* Marks the start of the cache line that an offset in bytes lies in, once. */
static void print_cache_line(struct printer *p, uint64_t offset)
{
	uint64_t line = offset / p->options->cache_line, past = offset % p->options->cache_line;

	if (line <= p->cache_line)
		return;
	p->cache_line = line;
	d2c_put_format(&p->scratch, "--- cacheline %" PRIu64 " boundary (%" PRIu64 " bytes) ", line,
		       offset - past);
	if (past) {
		d2c_put_text(&p->scratch, "was ");
		d2c_put_count(&p->scratch, past, "byte");
		d2c_put_text(&p->scratch, " ago ");
	}
	d2c_put_text(&p->scratch, "---");
	print_remark(p, D2C_BLUE);
}

/* "LABEL: VALUE" after what the scratch text holds already, unless the value is 0. */
static void add_figure(struct printer *p, const char *label, uint64_t value, const char *unit)
{
	if (value)
		d2c_put_format(&p->scratch, "%s%s: %" PRIu64 "%s", p->scratch.size ? ", " : "",
			       label, value, unit);
}

/* As a remark, if there are any. */
static void print_figures(struct printer *p)
{
	if (p->scratch.size)
		print_remark(p, D2C_FAINT);
}

static void print_summary(struct printer *p, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(p->graph, id);
	struct d2c_usage usage = d2c_usage_of(p->catalog, id);
	uint64_t last_line = type->size % p->options->cache_line;

	p->wants_blank_line = type->item_count != 0;
	d2c_put_format(&p->scratch, "size: %" PRIu64 ", cachelines: %" PRIu64 ", members: %u",
		       type->size, type->size / p->options->cache_line + (last_line != 0),
		       type->item_count);
	print_figures(p);
	if (usage.holes || usage.bit_holes) {
		add_figure(p, "sum members", usage.member_bytes, "");
		add_figure(p, "holes", usage.holes, "");
		add_figure(p, "sum holes", usage.in_holes.bytes, "");
		print_figures(p);
		add_figure(p, "sum bitfield members", usage.bit_field_bits, " bits");
		add_figure(p, "bit holes", usage.bit_holes, "");
		add_figure(p, "sum bit holes", usage.in_holes.bits, " bits");
		print_figures(p);
	}
	add_figure(p, "padding", usage.padding.bytes, "");
	print_figures(p);
	add_figure(p, "bit_padding", usage.padding.bits, " bits");
	print_figures(p);
	add_figure(p, "last cacheline", last_line, " bytes");
	print_figures(p);
}

static void print_body(struct printer *p, d2c_id id, uint64_t base);

static void print_tags(struct printer *p, d2c_id target, uint32_t component)
{
	d2c_id tag = d2c_catalog_tag(p->catalog, target, component);

	for (; tag; tag = p->catalog->entries[tag].next) {
		d2c_put_text(&p->scratch, " ");
		d2c_put_tag_attribute(&p->scratch, p->graph, tag);
	}
	print_scratch(p, D2C_YELLOW);
}

static void note_specifier(struct d2c_declarer *declarer, d2c_id id, bool derived)
{
	struct spelling *spelling = declarer->context;
	size_t start = declarer->out->size;

	d2c_put_specifier(declarer->out, declarer->graph, id);
	if (!spelling->specifier_end)
		*spelling = (struct spelling){ spelling->text, start, declarer->out->size, id,
					       derived };
}

static void spell(const struct printer *p, d2c_id type, const char *name, struct spelling *spelling)
{
	struct d2c_declarer declarer = { .graph = p->graph,
					 .out = &spelling->text,
					 .put_specifier = note_specifier,
					 .context = spelling };

	*spelling = (struct spelling){ 0 };
	d2c_declare(&declarer, type, name);
	if (spelling->text.failed)
		*spelling = (struct spelling){ .text = spelling->text };
}

/* The type whose body is to be written in place of the specifier, or 0. */
static d2c_id body_to_open(const struct printer *p, const struct spelling *spelling)
{
	const struct d2c_type *specifier = d2c_graph_type(p->graph, spelling->specifier);
	d2c_id bare = p->catalog->entries[spelling->specifier].bare;
	unsigned kind = d2c_graph_type(p->graph, bare)->kind;

	if (p->depth >= D2C_MAX_OPENED_DEPTH || p->opened_members > D2C_MAX_OPENED_MEMBERS ||
	    spelling->derived)
		return 0;
	if (!specifier->name)
		return d2c_is_declarable(kind) ? bare : 0;
	return p->options->expand && d2c_is_aggregate(kind) ? bare : 0;
}

/* "struct name {", the body, and "}" on a line that is left open. */
static void print_definition(struct printer *p, d2c_id id, uint64_t base)
{
	const struct d2c_type *type = d2c_graph_type(p->graph, id);

	print_word(p, D2C_CYAN, d2c_kind_name(type->kind));
	if (type->name) {
		print_word(p, D2C_PLAIN, " ");
		print_word(p, D2C_BOLD, d2c_graph_text(p->graph, type->name));
	}
	print_word(p, D2C_PLAIN, " {");
	print_control(p, '\n');
	p->depth++;
	p->opened_members += type->item_count;
	print_body(p, id, base);
	p->depth--;
	p->wants_blank_line = false;
	print_indent(p);
	print_word(p, D2C_PLAIN, "}");
	print_tags(p, id, 0);
}

/* Without the semicolon. */
static void print_declaration(struct printer *p, d2c_id type, const char *name, uint64_t base)
{
	struct spelling spelling;
	const char *text, *rest;
	d2c_id body;

	spell(p, type, name, &spelling);
	text = d2c_buffer_text(&spelling.text);
	rest = text + spelling.specifier_end;
	body = body_to_open(p, &spelling);
	print_part(p, D2C_CYAN, text, body ? spelling.specifier_start : spelling.specifier_end);
	if (body && body != spelling.specifier) {
		d2c_put_format(&p->scratch, "/* typedef %s */ ",
			       d2c_type_name(p->graph, spelling.specifier));
		print_scratch(p, D2C_FAINT);
	}
	if (body)
		print_definition(p, body, base);
	if (*rest == ' ') {
		if (p->depth && !body && p->column < MAX_NAME_COLUMN)
			p->name_column = D2C_MAX(p->name_column, p->column + 1);
		print_spaces_to(p, p->depth && !body ? p->name_column : 0);
		rest++;
	}
	p->name_start = p->column;
	print_word(p, D2C_PLAIN, rest);
	p->scratch.failed |= spelling.text.failed;
	d2c_buffer_free(&spelling.text);
}

static void print_position(struct printer *p, const struct d2c_item *member, uint64_t base)
{
	uint64_t unit = d2c_member_unit(p->catalog, member), offset = base + unit;
	uint64_t bit = d2c_member_offset(member) - 8 * unit;
	uint64_t size = p->catalog->entries[member->type].size;
	bool hex = p->options->hex, has_bit = bit || d2c_member_width(member);

	d2c_put_format(&p->scratch, hex ? "/* %#5" PRIx64 : "/* %5" PRIu64, offset);
	if (has_bit)
		d2c_put_format(&p->scratch, ":%2" PRIu64, bit);
	d2c_put_format(&p->scratch, hex ? " %#*" PRIx64 " */" : " %*" PRIu64 " */", has_bit ? 2 : 5,
		       size);
	if (p->column - p->name_start < MAX_NAME_WIDTH)
		p->name_width = D2C_MAX(p->name_width, p->column - p->name_start + 1);
	print_spaces_to(p, p->name_column + p->name_width);
	print_scratch(p, D2C_FAINT);
}

static void print_member(struct printer *p, d2c_id owner, uint32_t index, uint64_t base)
{
	const struct d2c_item *member = &d2c_graph_items(p->graph, owner)[index];

	print_indent(p);
	print_declaration(p, member->type, d2c_graph_text(p->graph, member->name),
			  base + d2c_member_offset(member) / 8);
	if (d2c_member_width(member))
		d2c_put_format(&p->scratch, ":%u", d2c_member_width(member));
	print_scratch(p, D2C_PLAIN);
	print_tags(p, owner, index + 1);
	print_word(p, D2C_PLAIN, ";");
	print_position(p, member, base);
	print_control(p, '\n');
}

static void print_members(struct printer *p, d2c_id id, uint64_t base)
{
	const struct d2c_type *type = d2c_graph_type(p->graph, id);
	const struct d2c_item *members = d2c_graph_items(p->graph, id);
	struct d2c_gap_finder finder = { .catalog = p->catalog };
	bool partial = type->flags & D2C_PARTIAL;
	uint64_t first_line = p->cache_line;

	for (uint32_t i = 0; i < type->item_count; i++) {
		uint64_t offset = d2c_member_offset(&members[i]);

		if (type->kind == D2C_UNION)
			p->cache_line = first_line;
		print_gap(p, d2c_gap_before(&finder, offset),
			  partial ? " not described" : " hole, try to pack");
		print_cache_line(p, base + offset / 8);
		print_member(p, id, i, base);
		d2c_gap_pass(&finder, &members[i]);
	}
	if (partial) {
		d2c_put_text(&p->scratch, "some members are not described");
		print_remark(p, D2C_FAINT);
	}
	if (p->depth == 1)
		print_summary(p, id);
	else if (!partial)
		print_gap(p, d2c_gap_before(&finder, d2c_bits_of(type->size)), " of padding");
}

static void print_enumerators(struct printer *p, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(p->graph, id);
	const struct d2c_item *items = d2c_graph_items(p->graph, id);
	size_t longest = 0;

	for (uint32_t i = 0; i < type->item_count; i++)
		longest = D2C_MAX(longest, d2c_names_entry(p->graph->names, items[i].name).length);
	for (uint32_t i = 0; i < type->item_count; i++) {
		print_indent(p);
		print_word(p, D2C_PLAIN, d2c_graph_text(p->graph, items[i].name));
		print_spaces_to(p, (size_t)p->depth * TAB_WIDTH +
					   D2C_MIN(longest, MAX_NAME_COLUMN) + 1);
		d2c_put_text(&p->scratch, "= ");
		if (p->options->hex && (int64_t)items[i].value >= 0)
			d2c_put_format(&p->scratch, "%#" PRIx64, items[i].value);
		else
			d2c_put_enumerator_value(&p->scratch, type, items[i].value);
		print_scratch(p, D2C_PLAIN);
		print_word(p, D2C_PLAIN, ",");
		print_control(p, '\n');
	}
	if (p->depth == 1) {
		p->wants_blank_line = true;
		add_figure(p, "size", type->size, "");
		print_figures(p);
	}
}

static void print_body(struct printer *p, d2c_id id, uint64_t base)
{
	if (d2c_graph_type(p->graph, id)->kind == D2C_ENUM)
		print_enumerators(p, id);
	else
		print_members(p, id, base);
}

static void print_parameter_tags(struct printer *p, d2c_id function)
{
	d2c_id prototype = d2c_graph_type(p->graph, function)->ref;
	const struct d2c_item *parameters = d2c_graph_items(p->graph, prototype);

	for (uint32_t i = 0; i < d2c_graph_type(p->graph, prototype)->item_count; i++) {
		if (!d2c_catalog_tag(p->catalog, function, i + 1))
			continue;
		d2c_put_format(&p->scratch,
			       " /* %s:", d2c_graph_text(p->graph, parameters[i].name));
		print_scratch(p, D2C_FAINT);
		print_tags(p, function, i + 1);
		print_word(p, D2C_FAINT, " */");
	}
}

/* After a declaration of one line: its size and, for a variable, its place. */
static void print_extent(struct printer *p, d2c_id id)
{
	struct d2c_variable_place place = d2c_catalog_place(p->catalog, id);

	add_figure(p, "size", p->catalog->entries[id].size, "");
	if (place.section) {
		d2c_put_format(&p->scratch, "%ssection: %s, offset: ", p->scratch.size ? ", " : "",
			       d2c_type_name(p->graph, place.section));
		d2c_put_format(&p->scratch, p->options->hex ? "%#x" : "%u", place.offset);
	}
	if (p->scratch.size) {
		print_word(p, D2C_FAINT, " /* ");
		print_scratch(p, D2C_FAINT);
		print_word(p, D2C_FAINT, " */");
	}
}

static const char *storage_class(const struct printer *p, const struct d2c_type *type)
{
	if (type->kind == D2C_TYPEDEF)
		return "typedef ";
	if (type->detail == D2C_EXTERN)
		return "extern ";
	return type->detail == D2C_STATIC && p->catalog->states_linkage[type->kind] ? "static "
										    : "";
}

static void print_named(struct printer *p, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(p->graph, id);

	print_word(p, D2C_CYAN, storage_class(p, type));
	print_declaration(p, type->ref, d2c_graph_text(p->graph, type->name), 0);
	print_tags(p, id, 0);
	print_word(p, D2C_PLAIN, ";");
	if (type->kind == D2C_FUNC)
		print_parameter_tags(p, id);
	else if (type->kind == D2C_VAR || !p->opened_members)
		print_extent(p, id);
}

static void print_section(struct printer *p, d2c_id id)
{
	const struct d2c_type *section = d2c_graph_type(p->graph, id);
	const struct d2c_item *entries = d2c_graph_items(p->graph, id);

	d2c_put_format(&p->scratch, "/* section %s, size: %" PRIu64 " */",
		       d2c_graph_text(p->graph, section->name), section->size);
	print_scratch(p, D2C_FAINT);
	for (uint32_t i = 0; i < section->item_count; i++) {
		print_control(p, '\n');
		print_named(p, entries[i].type);
	}
}

static void print_record(struct printer *p, d2c_id id)
{
	unsigned kind = d2c_graph_type(p->graph, id)->kind;

	p->cache_line = p->opened_members = 0;
	print_indent(p);
	if (d2c_is_declarable(kind)) {
		print_definition(p, id, 0);
		print_word(p, D2C_PLAIN, ";");
	} else if (kind == D2C_TYPEDEF || d2c_is_symbol(kind)) {
		print_named(p, id);
	} else if (kind == D2C_SECTION) {
		print_section(p, id);
	} else {
		print_declaration(p, id, "", 0);
		print_word(p, D2C_PLAIN, ";");
		print_word(p, D2C_FAINT, kind == D2C_FORWARD ? " /* only declared */" : "");
		print_word(p, D2C_FAINT,
			   kind == D2C_SITES ? " /* --inlined lists its sites */" : "");
		print_extent(p, id);
	}
	print_control(p, '\n');
	p->wants_blank_line = p->opened_members || d2c_is_declarable(kind);
}

bool d2c_show(const struct d2c_catalog *catalog, const d2c_id_list *records,
	      const struct d2c_show_options *options, FILE *out, struct d2c_error *err)
{
	struct printer p = { .catalog = catalog, .graph = catalog->graph, .options = options };
	bool failed;

	for (size_t i = 0; i < records->count; i++) {
		unsigned kind = d2c_graph_type(p.graph, records->at[i])->kind;
		bool after_blank_line = p.wants_blank_line || (i && d2c_is_declarable(kind));

		p.name_column = NAME_COLUMN;
		p.name_width = NAME_WIDTH;
		p.out = NULL;
		print_record(&p, records->at[i]);
		p.out = out;
		p.wants_blank_line = after_blank_line || (i && p.opened_members);
		print_record(&p, records->at[i]);
	}
	failed = p.scratch.failed;
	d2c_buffer_free(&p.scratch);
	return !failed || d2c_fail_memory(err);
}
