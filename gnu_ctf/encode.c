#include "gnu_ctf/encode.h"

#include "format/ctf_family/kinds.h"
#include "gnu_ctf/wire.h"
#include "object/compression.h"
#include "support/map.h"

#include <stdlib.h>

/* As in ld: a smaller body is left as it is. */
#define COMPRESSED_ABOVE 4096

struct symbol {
	const char *name;
	const struct d2c_type *record;
};

struct encoder {
	const struct d2c_graph *graph;
	uint32_t *ids; /* by own record: the id that is stored; 0 for a function or variable */
	D2C_ARRAY(struct symbol) symbols;
	struct d2c_map roots; /* the id for each root_key() */
	struct d2c_buffer *out;
	struct d2c_buffer strings;
	struct d2c_map string_offsets; /* by name */
};

static uint32_t append_string(struct encoder *e, const char *text)
{
	size_t offset = e->strings.size;

	d2c_put_bytes(&e->strings, text, strlen(text) + 1);
	return (uint32_t)offset;
}

static void put32(struct encoder *e, uint32_t value)
{
	d2c_put_uint(e->out, 4, value);
}

static void put_name(struct encoder *e, d2c_name name)
{
	uint32_t *offset = name ? d2c_map_slot(&e->string_offsets, name) : NULL;

	e->strings.failed |= name && !offset;
	if (offset && !*offset)
		*offset = append_string(e, d2c_graph_text(e->graph, name));
	put32(e, offset ? *offset : 0);
}

static void put_id(struct encoder *e, d2c_id id)
{
	put32(e, id < e->graph->first ? id : e->ids[id - e->graph->first]);
}

static void put_size(struct encoder *e, uint64_t size)
{
	put32(e, (uint32_t)D2C_MIN(size, D2C_GNU_LONG_SIZE));
	if (size >= D2C_GNU_LONG_SIZE) {
		put32(e, (uint32_t)(size >> 32));
		put32(e, (uint32_t)size);
	}
}

/* Structs, unions and enums each have a name space, and all other types share one. */
static uint64_t root_key(const struct d2c_type *type)
{
	uint64_t kind = d2c_declared_kind(type);

	return (d2c_is_declarable((unsigned)kind) ? kind << 32 : 0) | type->name;
}

static void put_info(struct encoder *e, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(e->graph, id);
	bool is_slice = d2c_ctf_is_slice(type);
	uint32_t kind = is_slice ? D2C_CTF_SLICE : d2c_ctf_kind_from_graph(type->kind);
	bool is_root = type->name ? d2c_map_get(&e->roots, root_key(type)) == id : !is_slice;

	put32(e, kind << D2C_GNU_KIND_SHIFT | (is_root ? D2C_GNU_ROOT : 0) |
			 (type->kind == D2C_ARRAY ? 0 : type->item_count));
}

static void put_slice(struct encoder *e, const struct d2c_type *slice)
{
	uint32_t size = 1;

	while (8 * size < D2C_INT_BITS(slice->detail))
		size *= 2;
	put32(e, size);
	put_id(e, slice->ref);
	d2c_put_uint(e->out, 2, D2C_INT_SHIFT(slice->detail));
	d2c_put_uint(e->out, 2, D2C_INT_BITS(slice->detail));
}

static void put_item(struct encoder *e, const struct d2c_type *owner, const struct d2c_item *item)
{
	bool is_long = d2c_is_aggregate(owner->kind) && owner->size >= D2C_GNU_LONG_MEMBERS;

	if (owner->kind != D2C_PROTO) {
		put_name(e, item->name);
		put32(e, (uint32_t)(is_long ? item->value >> 32 : item->value));
	}
	if (owner->kind != D2C_ENUM)
		put_id(e, item->type);
	if (is_long)
		put32(e, (uint32_t)item->value);
}

static void put_type(struct encoder *e, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(e->graph, id);
	const struct d2c_item *items = d2c_graph_items(e->graph, id);

	put_name(e, type->name);
	put_info(e, id);
	if (d2c_ctf_is_slice(type)) {
		put_slice(e, type);
	} else if (type->kind == D2C_INT || type->kind == D2C_FLOAT) {
		put_size(e, type->size);
		put32(e, d2c_ctf_pack_encoding(type));
	} else if (type->kind == D2C_ARRAY) {
		put32(e, 0);
		put_id(e, type->ref);
		put_id(e, items->type);
		put32(e, (uint32_t)type->size);
		return;
	} else if (type->kind == D2C_FORWARD) {
		put32(e, d2c_ctf_kind_from_graph(type->detail));
	} else if (d2c_is_declarable(type->kind)) {
		put_size(e, type->size);
	} else {
		put_id(e, type->ref);
	}
	for (uint32_t i = 0; i < type->item_count; i++)
		put_item(e, type, &items[i]);
	if (type->kind == D2C_PROTO && type->item_count % 2)
		put32(e, 0);
}

static void put_symbols(struct encoder *e, enum d2c_gnu_part part)
{
	bool is_index = part == D2C_GNU_OBJECT_INDEX || part == D2C_GNU_FUNCTION_INDEX;
	bool of_functions = part == D2C_GNU_FUNCTIONS || part == D2C_GNU_FUNCTION_INDEX;

	for (size_t i = 0; i < e->symbols.count; i++) {
		const struct d2c_type *record = e->symbols.at[i].record;

		if (part != D2C_GNU_VARIABLES && of_functions != (record->kind == D2C_FUNC))
			continue;
		if (part == D2C_GNU_VARIABLES || is_index)
			put_name(e, record->name);
		if (!is_index)
			put_id(e, record->ref);
	}
}

static void put_part(struct encoder *e, enum d2c_gnu_part part)
{
	if (part == D2C_GNU_STRINGS) {
		d2c_put_bytes(e->out, e->strings.data, e->strings.size);
	} else if (part == D2C_GNU_TYPES) {
		for (d2c_id id = e->graph->first; id < d2c_graph_end(e->graph); id++)
			if (e->ids[id - e->graph->first])
				put_type(e, id);
	} else if (part != D2C_GNU_LABELS) {
		put_symbols(e, part);
	}
}

static bool put_dictionary(struct encoder *e, const struct d2c_gnu_encoding *options,
			   struct d2c_error *err)
{
	struct d2c_buffer *out = e->out;

	out->big_endian = options->big_endian;
	append_string(e, "");
	d2c_put_uint(out, 2, D2C_GNU_MAGIC);
	d2c_put_uint(out, 1, D2C_GNU_VERSION_BYTE);
	d2c_put_uint(out, 1,
		     D2C_GNU_FUNCTIONS_ARE_IDS | D2C_GNU_SORTED |
			     (options->flags_arrays ? D2C_GNU_ARRAYS_AS_C : 0));
	put32(e, 0); /* the parent's label */
	put32(e, e->graph->parent ? append_string(e, options->parent_name) : 0);
	put32(e, options->unit ? append_string(e, options->unit) : 0);
	d2c_put_zeros(out, D2C_GNU_HEADER_SIZE - D2C_GNU_OFFSETS_AT);
	for (size_t part = 0; part < D2C_GNU_PART_COUNT && !out->failed; part++) {
		d2c_store32(out->data + D2C_GNU_OFFSETS_AT + 4 * part,
			    (uint32_t)(out->size - D2C_GNU_HEADER_SIZE), out->big_endian);
		put_part(e, part);
	}
	if (out->failed || e->strings.failed)
		return d2c_fail_memory(err);
	d2c_store32(out->data + D2C_GNU_HEADER_SIZE - 4, (uint32_t)e->strings.size,
		    out->big_endian);
	return out->size <= D2C_GNU_MAX_SIZE ||
	       d2c_fail(err, "the GNU CTF would take %zu bytes, over the limit of 1 GiB",
			out->size);
}

static bool check_fits(const struct d2c_graph *graph, d2c_id id, struct d2c_error *err)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);
	bool has_short_members = d2c_is_aggregate(type->kind) && type->size < D2C_GNU_LONG_MEMBERS;
	const char *fault = type->item_count > D2C_GNU_MAX_COUNT ? "too many members" : NULL;

	for (uint32_t i = 0; has_short_members && i < type->item_count; i++)
		if (d2c_graph_items(graph, id)[i].value > UINT32_MAX)
			fault = "a member far past its end";
	return !fault ||
	       d2c_fail(err, "does not fit GNU CTF: %s '%.80s' has %s", d2c_kind_name(type->kind),
			d2c_graph_text(graph, type->name), fault);
}

static bool choose_root(struct encoder *e, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(e->graph, id);
	uint32_t *root = d2c_map_slot(&e->roots, root_key(type));

	if (root && (!*root || d2c_is_declarable(type->kind) || type->kind == D2C_TYPEDEF))
		*root = id;
	return root != NULL;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct symbol *)a)->name, ((const struct symbol *)b)->name);
}

/* Numbers the types, chooses the roots, and sorts the symbols. */
static bool survey(struct encoder *e, uint32_t *type_count, struct d2c_error *err)
{
	const struct d2c_graph *graph = e->graph;

	for (d2c_id id = graph->first; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if (d2c_is_symbol(type->kind)) {
			if (!D2C_PUSH(&e->symbols,
				      (struct symbol){ d2c_graph_text(graph, type->name), type }))
				return d2c_fail_memory(err);
			continue;
		}
		e->ids[id - graph->first] = ++*type_count | (graph->parent ? D2C_GNU_CHILD : 0);
		if (type->name && !choose_root(e, id))
			return d2c_fail_memory(err);
		if (!check_fits(graph, id, err))
			return false;
	}
	if (e->symbols.count)
		qsort(e->symbols.at, e->symbols.count, sizeof(*e->symbols.at), by_name);
	return true;
}

bool d2c_gnu_encode(const struct d2c_graph *graph, const struct d2c_gnu_encoding *options,
		    struct d2c_encoded *out, struct d2c_error *err)
{
	struct encoder e = { .graph = graph,
			     .ids = calloc(graph->types.count + 1, sizeof(*e.ids)),
			     .out = &out->container };
	bool ok = (e.ids || d2c_fail_memory(err)) && survey(&e, &out->type_count, err) &&
		  put_dictionary(&e, options, err);

	out->version = D2C_GNU_VERSION;
	if (ok && options->may_compress && e.out->size > D2C_GNU_HEADER_SIZE + COMPRESSED_ABOVE) {
		e.out->data[D2C_GNU_FLAGS_AT] |= D2C_GNU_COMPRESSED;
		ok = d2c_deflate_behind(e.out, D2C_GNU_HEADER_SIZE, err);
	}
	free(e.ids);
	free(e.symbols.at);
	d2c_map_free(&e.roots);
	d2c_map_free(&e.string_offsets);
	d2c_buffer_free(&e.strings);
	return ok;
}
