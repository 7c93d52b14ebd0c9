#include "btf/encode.h"

#include "graph/sites.h"
#include "support/map.h"

#include <stdlib.h>

/* With more than this, an array by name costs more to clear than it saves. */
#define NAMES_PER_USE 8
/* How many records or names ahead of its use a name is loaded. */
#define AHEAD 16U

struct encoder {
	const struct d2c_graph *graph;
	struct d2c_btf_strings shared;
	/* Of the container's own strings, by name id: from `first_high` on, and the few below. */
	d2c_name first_high;
	uint32_t *offsets;
	struct d2c_map low_offsets;
	bool failed;
	D2C_ARRAY(d2c_name) names; /* those strings, in order */
	uint64_t string_end;	   /* the offset that the next string will have */
	uint8_t *at;		   /* room for all records is made beforehand */
	bool big_endian;
};

static inline void put(struct encoder *encoder, uint64_t word)
{
	d2c_store32(encoder->at, (uint32_t)word, encoder->big_endian);
	encoder->at += sizeof(uint32_t);
}

static inline uint32_t own_offset(struct encoder *encoder, d2c_name name)
{
	uint32_t *offset = name < encoder->first_high
				   ? d2c_map_slot(&encoder->low_offsets, name)
				   : &encoder->offsets[name - encoder->first_high];

	if (!offset) {
		encoder->failed = true;
		return 0;
	}
	if (!*offset) {
		*offset = (uint32_t)encoder->string_end;
		encoder->names.at[encoder->names.count++] = name;
		encoder->string_end += d2c_names_entry(encoder->graph->names, name).length + 1ULL;
	}
	return *offset;
}

static inline void put_name(struct encoder *encoder, d2c_name name)
{
	uint32_t offset = name < encoder->shared.count ? encoder->shared.offsets[name] : 0;

	put(encoder, offset || !name ? offset : own_offset(encoder, name));
}

/* What follows a record's name. */
static inline void put_head(struct encoder *encoder, uint32_t kind, bool kind_flag, uint32_t vlen,
			    uint64_t size_or_type)
{
	put(encoder, (uint32_t)kind_flag << 31 | kind << 24 | vlen);
	put(encoder, size_or_type);
}

static void put_integer(struct encoder *encoder, const struct d2c_type *type)
{
	uint32_t encoding = (type->flags & D2C_SIGNED ? D2C_BTF_SIGNED : 0) |
			    (type->flags & D2C_CHAR ? D2C_BTF_CHAR : 0) |
			    (type->flags & D2C_BOOL ? D2C_BTF_BOOL : 0);

	put_head(encoder, D2C_BTF_INT, false, 0, type->size);
	put(encoder,
	    encoding << 24 | D2C_INT_SHIFT(type->detail) << 16 | D2C_INT_BITS(type->detail));
}

static void put_aggregate(struct encoder *encoder, const struct d2c_type *type,
			  const struct d2c_item *members)
{
	put_head(encoder, type->kind == D2C_STRUCT ? D2C_BTF_STRUCT : D2C_BTF_UNION,
		 type->flags & D2C_FORMAT_FLAG, type->item_count, type->size);
	for (uint32_t i = 0; i < type->item_count; i++) {
		put_name(encoder, members[i].name);
		put(encoder, members[i].type);
		put(encoder, d2c_member_width(&members[i]) << 24 | d2c_member_offset(&members[i]));
	}
}

static void put_enum(struct encoder *encoder, const struct d2c_type *type,
		     const struct d2c_item *enumerators)
{
	bool wide = type->flags & D2C_FORMAT_FLAG;

	put_head(encoder, wide ? D2C_BTF_ENUM64 : D2C_BTF_ENUM, type->flags & D2C_SIGNED,
		 type->item_count, type->size);
	for (uint32_t i = 0; i < type->item_count; i++) {
		put_name(encoder, enumerators[i].name);
		put(encoder, enumerators[i].value);
		if (wide)
			put(encoder, enumerators[i].value >> 32);
	}
}

static void put_prototype(struct encoder *encoder, const struct d2c_type *type,
			  const struct d2c_item *parameters)
{
	put_head(encoder, D2C_BTF_FUNC_PROTO, false, type->item_count, type->ref);
	for (uint32_t i = 0; i < type->item_count; i++) {
		put_name(encoder, parameters[i].name);
		put(encoder, parameters[i].type);
	}
}

static void put_section(struct encoder *encoder, const struct d2c_type *type,
			const struct d2c_item *entries)
{
	put_head(encoder, D2C_BTF_DATASEC, false, type->item_count, type->size);
	for (uint32_t i = 0; i < type->item_count; i++) {
		put(encoder, entries[i].type);
		put(encoder, d2c_entry_offset(&entries[i]));
		put(encoder, d2c_entry_size(&entries[i]));
	}
}

static void put_location(struct encoder *encoder, const struct d2c_type *type,
			 const struct d2c_item *words)
{
	put_head(encoder, D2C_BTF_LOC_PARAM, false, type->item_count, type->size);
	put(encoder, type->detail);
	for (uint32_t i = 0; i < type->item_count; i++)
		put(encoder, words[i].value);
}

static void put_arguments(struct encoder *encoder, const struct d2c_type *type,
			  const struct d2c_item *locations)
{
	put_head(encoder, D2C_BTF_LOC_PROTO, false, type->item_count, 0);
	for (uint32_t i = 0; i < type->item_count; i++)
		put(encoder, locations[i].type);
}

static void put_sites(struct encoder *encoder, const struct d2c_type *type,
		      const struct d2c_item *items)
{
	put_head(encoder, D2C_BTF_LOCSEC, false, d2c_site_count(type), 0);
	for (uint32_t i = 0; i < d2c_site_count(type); i++) {
		struct d2c_site site = d2c_site_at(items, i);

		put(encoder, site.function);
		put(encoder, site.arguments);
		put(encoder, site.offset);
	}
}

static void put_record(struct encoder *encoder, const struct d2c_type *type,
		       const struct d2c_item *items)
{
	static const uint8_t reference_kinds[D2C_KIND_COUNT] = {
		[D2C_POINTER] = D2C_BTF_PTR,	   [D2C_TYPEDEF] = D2C_BTF_TYPEDEF,
		[D2C_CONST] = D2C_BTF_CONST,	   [D2C_VOLATILE] = D2C_BTF_VOLATILE,
		[D2C_RESTRICT] = D2C_BTF_RESTRICT, [D2C_TYPE_TAG] = D2C_BTF_TYPE_TAG,
	};
	bool is_attribute = type->flags & D2C_ATTRIBUTE;

	put_name(encoder, type->name);
	switch (type->kind) {
	case D2C_INT:
		put_integer(encoder, type);
		break;
	case D2C_FLOAT:
		put_head(encoder, D2C_BTF_FLOAT, false, 0, type->size);
		break;
	case D2C_ARRAY:
		put_head(encoder, D2C_BTF_ARRAY, false, 0, 0);
		put(encoder, type->ref);
		put(encoder, items[0].type);
		put(encoder, type->size);
		break;
	case D2C_STRUCT:
	case D2C_UNION:
		put_aggregate(encoder, type, items);
		break;
	case D2C_ENUM:
		put_enum(encoder, type, items);
		break;
	case D2C_FORWARD:
		if (type->detail == D2C_ENUM)
			put_head(encoder, D2C_BTF_ENUM, false, 0, 4);
		else
			put_head(encoder, D2C_BTF_FWD, type->detail == D2C_UNION, 0, 0);
		break;
	case D2C_PROTO:
		put_prototype(encoder, type, items);
		break;
	case D2C_FUNC:
		put_head(encoder, D2C_BTF_FUNC, false, type->detail, type->ref);
		break;
	case D2C_VAR:
		put_head(encoder, D2C_BTF_VAR, false, 0, type->ref);
		put(encoder, type->detail);
		break;
	case D2C_SECTION:
		put_section(encoder, type, items);
		break;
	case D2C_LOCATION:
		put_location(encoder, type, items);
		break;
	case D2C_ARGUMENTS:
		put_arguments(encoder, type, items);
		break;
	case D2C_SITES:
		put_sites(encoder, type, items);
		break;
	case D2C_DECL_TAG:
		put_head(encoder, D2C_BTF_DECL_TAG, is_attribute, 0, type->ref);
		put(encoder, type->detail - 1);
		break;
	default:
		put_head(encoder, reference_kinds[type->kind], is_attribute, 0, type->ref);
	}
}

static inline void prefetch_name(const struct encoder *encoder, d2c_name name)
{
	if (name >= encoder->first_high)
		d2c_prefetch(&encoder->offsets[name - encoder->first_high]);
	d2c_names_prefetch_entry(encoder->graph->names, name);
}

static bool put_types(struct encoder *encoder, struct d2c_buffer *out)
{
	const struct d2c_graph *graph = encoder->graph;
	/* A record has at most four words of its own, and three for each item. */
	size_t most = (4 * graph->types.count + 3 * graph->items.count) * sizeof(uint32_t);
	/* A copy that no store through `at` can alias stays in registers. */
	struct encoder local = *encoder;

	if (!d2c_buffer_reserve(out, most))
		return false;
	local.at = out->data + out->size;
	for (d2c_id id = graph->first; id < d2c_graph_end(graph); id++) {
		if (id + AHEAD < d2c_graph_end(graph))
			prefetch_name(&local, d2c_graph_type(graph, id + AHEAD)->name);
		put_record(&local, d2c_graph_type(graph, id), d2c_graph_items(graph, id));
	}
	out->size = (size_t)(local.at - out->data);
	*encoder = local;
	return true;
}

static bool put_strings(const struct encoder *encoder, struct d2c_buffer *out)
{
	uint8_t *at = d2c_buffer_extend(out, encoder->string_end - encoder->shared.size);

	if (!at)
		return false;
	if (!encoder->graph->parent)
		*at++ = 0;
	for (size_t i = 0; i < encoder->names.count; i++) {
		struct d2c_name_entry name =
			d2c_names_entry(encoder->graph->names, encoder->names.at[i]);

		if (i + 2 * AHEAD < encoder->names.count) {
			d2c_names_prefetch_entry(encoder->graph->names,
						 encoder->names.at[i + 2 * AHEAD]);
			d2c_prefetch(d2c_graph_text(encoder->graph, encoder->names.at[i + AHEAD]));
		}
		memcpy(at, name.text, name.length + (size_t)1);
		at += name.length + (size_t)1;
	}
	return true;
}

static void put_header(struct encoder *encoder, uint8_t *at, size_t type_size)
{
	d2c_store16(at, D2C_BTF_MAGIC, encoder->big_endian);
	at[2] = D2C_BTF_VERSION;
	at[3] = 0;
	encoder->at = at + 4;
	put(encoder, D2C_BTF_HEADER_SIZE);
	put(encoder, 0);
	put(encoder, type_size);
	put(encoder, type_size);
	put(encoder, encoder->string_end - encoder->shared.size);
}

static bool put_container(struct encoder *encoder, struct d2c_buffer *out, struct d2c_error *err)
{
	size_t start = out->size, type_size;

	if (!d2c_buffer_extend(out, D2C_BTF_HEADER_SIZE) || !put_types(encoder, out))
		return d2c_fail_memory(err);
	type_size = out->size - start - D2C_BTF_HEADER_SIZE;
	/* libbpf holds offsets in signed words. */
	if (encoder->string_end > INT32_MAX || type_size > INT32_MAX)
		return d2c_fail(err, "BTF cannot hold more than 2 GiB of %s; write CTF with --ctf",
				type_size > INT32_MAX ? "types" : "names");
	if (!put_strings(encoder, out))
		return d2c_fail_memory(err);
	put_header(encoder, out->data + start, type_size);
	return true;
}

/* Leaves the container's own strings in `own`, even on failure. */
static bool encode(const struct d2c_graph *graph, const struct d2c_btf_strings *shared,
		   struct d2c_btf_strings *own, struct d2c_buffer *out, struct d2c_error *err)
{
	struct encoder encoder = { .graph = graph, .string_end = 1, .big_endian = out->big_endian };
	bool ok;

	if (shared) {
		encoder.shared = *shared;
		encoder.string_end = shared->size;
	}
	/* A base that was read whole has the pool's first names, and far more than a module uses.
	 */
	if (encoder.shared.count / NAMES_PER_USE > graph->types.count + graph->items.count)
		encoder.first_high = D2C_MIN(encoder.shared.count, d2c_names_end(graph->names) - 1);
	own->count = d2c_names_end(graph->names) - encoder.first_high;
	own->offsets = encoder.offsets = calloc(own->count, sizeof(*own->offsets));
	ok = encoder.offsets &&
	     D2C_RESERVE(&encoder.names, graph->types.count + graph->items.count);
	ok = (ok || d2c_fail_memory(err)) && put_container(&encoder, out, err) &&
	     (!encoder.failed || d2c_fail_memory(err));
	own->size = (uint32_t)encoder.string_end;
	free(encoder.names.at);
	d2c_map_free(&encoder.low_offsets);
	return ok;
}

bool d2c_btf_encode(const struct d2c_graph *graph, const struct d2c_btf_strings *shared,
		    struct d2c_buffer *out, struct d2c_error *err)
{
	struct d2c_btf_strings own;
	bool ok = encode(graph, shared, &own, out, err);

	free(own.offsets);
	return ok;
}

bool d2c_btf_encode_base(const struct d2c_graph *graph, struct d2c_btf_strings *strings,
			 struct d2c_buffer *out, struct d2c_error *err)
{
	return encode(graph, NULL, strings, out, err);
}

uint32_t d2c_btf_string_size(const struct d2c_buffer *container)
{
	return d2c_load32(container->data + 20, container->big_endian);
}

bool d2c_btf_add_layout(struct d2c_buffer *container, enum d2c_btf_kind last, struct d2c_error *err)
{
	struct d2c_buffer out = { .big_endian = container->big_endian };
	const uint8_t *types = container->data + D2C_BTF_HEADER_SIZE;
	uint32_t string_size = d2c_btf_string_size(container);
	uint32_t type_size = (uint32_t)(container->size - D2C_BTF_HEADER_SIZE - string_size);
	uint32_t layout_size = (last + 1) * D2C_BTF_LAYOUT_ENTRY_SIZE;
	const uint32_t header[] = { D2C_BTF_LAYOUT_HEADER_SIZE,
				    0,
				    type_size,
				    type_size + layout_size,
				    string_size,
				    type_size,
				    layout_size };

	d2c_put_bytes(&out, container->data, 4); /* the magic number, version and flags */
	for (size_t i = 0; i < D2C_COUNT_OF(header); i++)
		d2c_put_uint(&out, 4, header[i]);
	d2c_put_bytes(&out, types, type_size);
	for (enum d2c_btf_kind kind = 0; kind <= last; kind++) {
		d2c_put_uint(&out, 1, sizeof(uint32_t) * d2c_btf_layout_of(kind).fixed);
		d2c_put_uint(&out, 1, sizeof(uint32_t) * d2c_btf_layout_of(kind).per_item);
		d2c_put_zeros(&out, 2);
	}
	d2c_put_bytes(&out, types + type_size, string_size);
	d2c_buffer_free(container);
	*container = out;
	return !out.failed || d2c_fail_memory(err);
}
