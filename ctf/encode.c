#include "ctf/encode.h"

#include "format/ctf_family/kinds.h"
#include "object/compression.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A string of the header or the label, which the graph's pool need not hold. */
struct loose_string {
	const char *text;
	uint32_t offset;
};

struct encoder {
	const struct d2c_graph *graph;
	const struct d2c_ctf_encoding *options;
	struct d2c_ctf_layout layout;
	uint32_t *numbers; /* by own type: its place among those that are stored, from 1 */
	uint32_t type_count;
	uint32_t child_bit; /* 0 in a parent */
	struct d2c_buffer *out;

	struct d2c_buffer strings;
	uint32_t *string_offsets; /* by name; 0 until it is written */
	struct loose_string loose[3];
	size_t loose_count;
};

static bool is_stored(const struct d2c_type *type)
{
	return !(type->flags & D2C_SIGNATURE);
}

static uint32_t append_string(struct encoder *e, const char *text, size_t length)
{
	size_t offset = e->strings.size;

	d2c_put_bytes(&e->strings, text, length + 1);
	return (uint32_t)offset;
}

static uint32_t name_offset(struct encoder *e, d2c_name name)
{
	if (name && !e->string_offsets[name]) {
		struct d2c_name_entry entry = d2c_names_entry(e->graph->names, name);

		e->string_offsets[name] = append_string(e, entry.text, entry.length);
	}
	return e->string_offsets[name];
}

static uint32_t text_offset(struct encoder *e, const char *text)
{
	d2c_name name;

	if (!text || !*text)
		return 0;
	name = d2c_names_find(e->graph->names, text, strlen(text));
	if (name)
		return name_offset(e, name);
	for (size_t i = 0; i < e->loose_count; i++)
		if (strcmp(e->loose[i].text, text) == 0)
			return e->loose[i].offset;
	e->loose[e->loose_count] =
		(struct loose_string){ text, append_string(e, text, strlen(text)) };
	return e->loose[e->loose_count++].offset;
}

static void put32(struct encoder *e, uint32_t value)
{
	d2c_put_uint(e->out, 4, value);
}

/* High half first, in either byte order. */
static void put_halves(struct encoder *e, uint64_t value)
{
	put32(e, (uint32_t)(value >> 32));
	put32(e, (uint32_t)value);
}

static void put_word(struct encoder *e, uint32_t value)
{
	if (e->layout.word_size == 2)
		d2c_put_uint(e->out, 2, value);
	else
		put32(e, value);
}

static void pad_to_4(struct encoder *e)
{
	if (e->out->size % 4)
		put_word(e, 0);
}

static void put_id(struct encoder *e, d2c_id id)
{
	put_word(e, id < e->graph->first ? id : e->child_bit | e->numbers[id - e->graph->first]);
}

static void put_info(struct encoder *e, enum d2c_ctf_kind kind, bool is_root, uint32_t count)
{
	put_word(e, (uint32_t)kind << e->layout.kind_shift | (is_root ? e->layout.root_bit : 0) |
			    count);
}

static void put_size(struct encoder *e, uint64_t size)
{
	put_word(e, (uint32_t)D2C_MIN(size, e->layout.long_size));
	if (size >= e->layout.long_size)
		put_halves(e, size);
}

static void put_prototype(struct encoder *e, d2c_id id, bool is_root)
{
	const struct d2c_type *type = d2c_graph_type(e->graph, id);
	const struct d2c_item *parameters = d2c_graph_items(e->graph, id);

	put_info(e, D2C_CTF_FUNCTION, is_root, type->item_count);
	put_id(e, type->ref);
	for (uint32_t i = 0; i < type->item_count; i++)
		put_id(e, parameters[i].type);
}

/* A bit-field's integer is no root. */
static void put_number(struct encoder *e, enum d2c_ctf_kind kind, const struct d2c_type *type)
{
	const char *name = d2c_graph_text(e->graph, type->name);

	put_info(e, kind, kind == D2C_CTF_FLOAT || !d2c_ctf_width_suffix(name), 0);
	put_size(e, type->size);
	put32(e, d2c_ctf_pack_encoding(type));
}

static void put_members(struct encoder *e, const struct d2c_type *type,
			const struct d2c_item *members)
{
	for (uint32_t i = 0; i < type->item_count; i++) {
		put32(e, name_offset(e, members[i].name));
		put_id(e, members[i].type);
		if (type->size < e->layout.long_members) {
			put_word(e, (uint32_t)members[i].value);
		} else {
			pad_to_4(e);
			put_halves(e, members[i].value);
		}
	}
}

static void put_enumerators(struct encoder *e, const struct d2c_type *type,
			    const struct d2c_item *enumerators)
{
	for (uint32_t i = 0; i < type->item_count; i++) {
		put32(e, name_offset(e, enumerators[i].name));
		put32(e, (uint32_t)enumerators[i].value);
	}
}

static void put_forward(struct encoder *e, const struct d2c_type *type)
{
	bool is_enum = type->detail == D2C_ENUM;

	put_info(e, is_enum ? D2C_CTF_ENUM : D2C_CTF_FORWARD, true, 0);
	put_word(e, is_enum ? D2C_CTF_DECLARED_ENUM_SIZE : d2c_ctf_kind_from_graph(type->detail));
}

static void put_type(struct encoder *e, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(e->graph, id);
	const struct d2c_item *items = d2c_graph_items(e->graph, id);
	enum d2c_ctf_kind kind = d2c_ctf_kind_from_graph(type->kind);

	put32(e, name_offset(e, type->name));
	switch (type->kind) {
	case D2C_INT:
	case D2C_FLOAT:
		put_number(e, kind, type);
		break;
	case D2C_ARRAY:
		put_info(e, kind, true, 0);
		put_size(e, 0);
		put_id(e, type->ref);
		put_id(e, items->type);
		put32(e, (uint32_t)type->size);
		break;
	case D2C_PROTO:
		put_prototype(e, id, true);
		pad_to_4(e);
		break;
	case D2C_STRUCT:
	case D2C_UNION:
	case D2C_ENUM:
		put_info(e, kind, true, type->item_count);
		put_size(e, type->size);
		if (type->kind == D2C_ENUM)
			put_enumerators(e, type, items);
		else
			put_members(e, type, items);
		break;
	case D2C_FORWARD:
		put_forward(e, type);
		break;
	default:
		put_info(e, kind, true, 0);
		put_id(e, type->ref);
	}
}

static void put_labels(struct encoder *e)
{
	uint32_t name = text_offset(e, e->options->label);

	if (name) {
		put32(e, name);
		put32(e, e->child_bit | e->type_count);
	}
}

static void put_objects(struct encoder *e)
{
	for (size_t i = 0; i < e->options->slot_count; i++) {
		d2c_id id = e->options->roots[i];

		if (!e->options->slots[i].is_function)
			put_id(e, is_stored(d2c_graph_type(e->graph, id)) ? id : 0);
	}
}

static void put_functions(struct encoder *e)
{
	for (size_t i = 0; i < e->options->slot_count; i++) {
		d2c_id id = e->options->roots[i];

		if (!e->options->slots[i].is_function)
			continue;
		if (d2c_graph_type(e->graph, id)->kind == D2C_PROTO)
			put_prototype(e, id, false);
		else
			put_info(e, D2C_CTF_UNKNOWN, false, 0);
	}
	pad_to_4(e);
}

static void put_types(struct encoder *e)
{
	for (d2c_id id = e->graph->first; id < d2c_graph_end(e->graph); id++)
		if (e->numbers[id - e->graph->first])
			put_type(e, id);
}

static void put_strings(struct encoder *e)
{
	d2c_put_bytes(e->out, e->strings.data, e->strings.size);
}

static bool put_container(struct encoder *e, unsigned version, struct d2c_error *err)
{
	static void (*const sections[])(struct encoder *) = { put_labels, put_objects,
							      put_functions, put_types,
							      put_strings };
	struct d2c_buffer *out = e->out;

	append_string(e, "", 0);
	d2c_put_uint(out, 2, D2C_CTF_MAGIC);
	d2c_put_uint(out, 1, version);
	d2c_put_uint(out, 1, e->options->compress ? D2C_CTF_COMPRESSED : 0);
	put32(e, e->graph->parent ? text_offset(e, e->options->parent_label) : 0);
	put32(e, e->graph->parent ? text_offset(e, e->options->parent_name) : 0);
	d2c_put_zeros(out, D2C_CTF_HEADER_SIZE - D2C_CTF_OFFSETS_AT);
	for (size_t i = 0; i < D2C_COUNT_OF(sections) && !out->failed; i++) {
		d2c_store32(out->data + D2C_CTF_OFFSETS_AT + 4 * i,
			    (uint32_t)(out->size - D2C_CTF_HEADER_SIZE), out->big_endian);
		sections[i](e);
	}
	if (out->failed || e->strings.failed)
		return d2c_fail_memory(err);
	if (out->size > D2C_CTF_MAX_SIZE)
		return d2c_fail(err, "the CTF would take %zu bytes, over the limit of 1 GiB",
				out->size);
	d2c_store32(out->data + D2C_CTF_STRINGS_SIZE_AT, (uint32_t)e->strings.size,
		    out->big_endian);
	return true;
}

static bool check_record_fits(const struct d2c_graph *graph, d2c_id id, unsigned version,
			      struct d2c_error *err)
{
	struct d2c_ctf_layout layout = d2c_ctf_layout(version);
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const struct d2c_item *items = d2c_graph_items(graph, id);
	const char *item_word = type->kind == D2C_ENUM ? "enumerators" : "members";

	if (type->item_count > layout.max_count && type->kind == D2C_PROTO)
		return d2c_fail(err,
				"a function with %" PRIu32
				" parameters, where version %u holds %" PRIu32,
				type->item_count, version, layout.max_count);
	if (type->item_count > layout.max_count)
		return d2c_fail(err,
				"%s '%.80s' with %" PRIu32 " %s, where version %u holds %" PRIu32,
				d2c_kind_name(type->kind), d2c_graph_text(graph, type->name),
				type->item_count, item_word, version, layout.max_count);
	if (!d2c_is_aggregate(type->kind) || type->size >= layout.long_members)
		return true;
	for (uint32_t i = 0; i < type->item_count; i++)
		if (items[i].value >> 8 * layout.word_size)
			return d2c_fail(err,
					"%s '%.80s' with a member further past its end than "
					"version %u can say",
					d2c_kind_name(type->kind),
					d2c_graph_text(graph, type->name), version);
	return true;
}

static bool check_fits(const struct encoder *e, unsigned version, struct d2c_error *err)
{
	const struct d2c_graph *graph = e->graph;
	/* A child's last id would look like the mark of a long size. */
	uint32_t limit = d2c_ctf_layout(version).child_bit - (graph->parent ? 2 : 1);

	if (e->type_count > limit)
		return d2c_fail(err, "%" PRIu32 " types, where version %u holds %" PRIu32,
				e->type_count, version, limit);
	for (d2c_id id = graph->first; id < d2c_graph_end(graph); id++)
		if (!check_record_fits(graph, id, version, err))
			return false;
	return true;
}

/*
 * Version 2, which every reader knows, is chosen whenever all fits it. Once a version is chosen,
 * no count, id or offset of the graph is too large for its field.
 */
static bool choose_version(const struct encoder *e, struct d2c_encoded *report,
			   struct d2c_error *err)
{
	unsigned asked = e->options->version;
	const char *advice = "";
	struct d2c_error misfit;

	report->version = asked ? asked : 2;
	if (check_fits(e, report->version, &misfit))
		return true;
	if (!asked) {
		snprintf(report->why_newer, sizeof(report->why_newer), "%.*s",
			 (int)sizeof(report->why_newer) - 1, misfit.text);
		report->version = 3;
		if (check_fits(e, 3, &misfit))
			return true;
	}
	if (report->version == 2)
		advice = e->graph->parent ? "; write the parent as version 3" : "; use version 3";
	return d2c_fail(err, "does not fit CTF version %u: %s%s", report->version, misfit.text,
			advice);
}

static bool encode(struct encoder *e, struct d2c_encoded *report, struct d2c_error *err)
{
	/* Guesses, which save growing step by step. */
	enum {
		RECORD_BYTES = 12,
		NAME_BYTES = 8
	};
	size_t records = e->graph->types.count + e->graph->items.count;

	for (size_t i = 0; i < e->graph->types.count; i++)
		if (is_stored(&e->graph->types.at[i]))
			e->numbers[i] = ++e->type_count;
	report->type_count = e->type_count;
	if (!choose_version(e, report, err))
		return false;
	e->layout = d2c_ctf_layout(report->version);
	e->child_bit = e->graph->parent ? e->layout.child_bit : 0;
	d2c_buffer_reserve(&e->strings, NAME_BYTES * records);
	d2c_buffer_reserve(e->out,
			   (RECORD_BYTES + NAME_BYTES) * (records + e->options->slot_count));
	return put_container(e, report->version, err) &&
	       (!e->options->compress || d2c_deflate_behind(e->out, D2C_CTF_HEADER_SIZE, err));
}

bool d2c_ctf_encode(const struct d2c_graph *graph, const struct d2c_ctf_encoding *options,
		    struct d2c_encoded *out, struct d2c_error *err)
{
	struct encoder e = { .graph = graph, .options = options, .out = &out->container };
	bool ok;

	e.out->big_endian = options->big_endian;
	e.numbers = calloc(graph->types.count + 1, sizeof(*e.numbers));
	e.string_offsets = calloc(d2c_names_end(graph->names), sizeof(*e.string_offsets));
	ok = e.numbers && e.string_offsets ? encode(&e, out, err) : d2c_fail_memory(err);
	free(e.numbers);
	free(e.string_offsets);
	d2c_buffer_free(&e.strings);
	return ok;
}
