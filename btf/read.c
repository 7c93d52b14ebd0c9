#include "btf/read.h"

#include "btf/string_map.h"
#include "graph/sites.h"
#include "support/hash.h"

#include <stdio.h>
#include <stdlib.h>

enum {
	/* No producer points into the middle of long strings; each such name is hashed anew. */
	MAX_SUFFIX_LENGTH = 4096,
	/* The id of all that an excerpt leaves out. */
	LEFT_OUT = 1,
};

struct reader {
	struct d2c_btf *btf;
	struct d2c_btf_string_map strings;
	bool is_excerpt;
	bool distilled;
	bool bad_name;
};

/* A string of the base, or the tail of a longer one. */
static d2c_name name_by_text(struct reader *reader, uint32_t offset)
{
	const char *text = d2c_btf_string(&reader->btf->view, offset);
	size_t length = text ? strnlen(text, MAX_SUFFIX_LENGTH) : 0;

	if (!text || length == MAX_SUFFIX_LENGTH) {
		reader->bad_name = true;
		return 0;
	}
	return d2c_names_add_hashed(reader->btf->graph.names, text, length,
				    d2c_hash_bytes(text, length), true);
}

static inline d2c_name name_at(struct reader *reader, uint32_t offset)
{
	uint32_t number;

	if (d2c_btf_string_number(&reader->strings, offset - reader->btf->view.first_string,
				  &number))
		return reader->strings.names[number];
	return name_by_text(reader, offset);
}

static bool fail_at_name(uint32_t id, struct d2c_error *err)
{
	return d2c_fail(err, "BTF type %u has a name that is not among the strings", id);
}

static void read_int(const struct d2c_btf_record *record, struct d2c_type *type)
{
	uint32_t word = d2c_btf_word(record, 0), encoding = D2C_BTF_INT_ENCODING(word);

	type->size = record->size_or_type;
	type->detail = D2C_INT_DETAIL(D2C_BTF_INT_BITS(word), D2C_BTF_INT_OFFSET(word));
	type->flags = (encoding & D2C_BTF_SIGNED ? D2C_SIGNED : 0) |
		      (encoding & D2C_BTF_CHAR ? D2C_CHAR : 0) |
		      (encoding & D2C_BTF_BOOL ? D2C_BOOL : 0);
}

static void read_array(const struct d2c_btf_record *record, struct d2c_type *type,
		       struct d2c_item *items)
{
	struct d2c_btf_array array = d2c_btf_array(record);

	type->ref = array.type;
	type->size = array.length;
	type->item_count = 1;
	items[0] = (struct d2c_item){ .type = array.index_type };
}

static void read_aggregate(struct reader *reader, const struct d2c_btf_record *record,
			   struct d2c_type *type, struct d2c_item *items)
{
	type->size = record->size_or_type;
	type->flags =
		(record->kind_flag ? D2C_FORMAT_FLAG : 0) | (reader->distilled ? D2C_PARTIAL : 0);
	type->item_count = record->vlen;
	for (size_t i = 0; i < record->vlen; i++) {
		struct d2c_btf_member member = d2c_btf_member(record, i);

		items[i] = (struct d2c_item){ name_at(reader, member.name), member.type,
					      d2c_member_value(member.offset, member.width) };
	}
}

static void read_enum(struct reader *reader, const struct d2c_btf_record *record,
		      struct d2c_type *type, struct d2c_item *items)
{
	/* Producers give a declaration the size of an int, or none. */
	if (!record->vlen && type->name && !reader->distilled &&
	    (record->size_or_type == 4 || record->size_or_type == 0)) {
		type->kind = D2C_FORWARD;
		type->detail = D2C_ENUM;
		return;
	}
	type->size = record->size_or_type;
	type->flags = (record->kind_flag ? D2C_SIGNED : 0) |
		      (record->kind == D2C_BTF_ENUM64 ? D2C_FORMAT_FLAG : 0) |
		      (reader->distilled ? D2C_PARTIAL : 0);
	type->item_count = record->vlen;
	for (size_t i = 0; i < record->vlen; i++) {
		struct d2c_btf_enumerator enumerator = d2c_btf_enumerator(record, i);

		items[i] =
			(struct d2c_item){ name_at(reader, enumerator.name), 0, enumerator.value };
	}
}

static void read_prototype(struct reader *reader, const struct d2c_btf_record *record,
			   struct d2c_type *type, struct d2c_item *items)
{
	type->ref = record->size_or_type;
	type->item_count = record->vlen;
	for (size_t i = 0; i < record->vlen; i++) {
		struct d2c_btf_parameter parameter = d2c_btf_parameter(record, i);

		items[i] = (struct d2c_item){ name_at(reader, parameter.name), parameter.type, 0 };
	}
}

static void read_section(const struct d2c_btf_record *record, struct d2c_type *type,
			 struct d2c_item *items)
{
	type->size = record->size_or_type;
	type->item_count = record->vlen;
	for (size_t i = 0; i < record->vlen; i++) {
		struct d2c_btf_entry entry = d2c_btf_entry(record, i);

		items[i] = (struct d2c_item){ 0, entry.type,
					      d2c_entry_value(entry.offset, entry.size) };
	}
}

static void read_arguments(const struct d2c_btf_record *record, struct d2c_type *type,
			   struct d2c_item *items)
{
	type->item_count = record->vlen;
	for (size_t i = 0; i < record->vlen; i++)
		items[i] = (struct d2c_item){ .type = d2c_btf_word(record, i) };
}

static void read_location(const struct d2c_btf_record *record, struct d2c_type *type,
			  struct d2c_item *items)
{
	type->size = record->size_or_type;
	type->detail = d2c_btf_word(record, 0);
	type->item_count = record->vlen;
	for (size_t i = 0; i < record->vlen; i++)
		items[i] = (struct d2c_item){ .value = d2c_btf_word(record, 1 + i) };
}

static void read_sites(const struct d2c_btf_record *record, struct d2c_type *type,
		       struct d2c_item *items)
{
	type->item_count = d2c_btf_item_count(record);
	for (size_t i = 0; i < record->vlen; i++) {
		struct d2c_btf_site site = d2c_btf_site(record, i);

		d2c_site_put(items, i, (struct d2c_site){ site.func, site.loc_proto, site.offset });
	}
}

/* It keeps its id, and whatever refers to it shows what is missing. */
static struct d2c_type unknown_type(struct reader *reader, unsigned kind)
{
	char name[32];

	snprintf(name, sizeof(name), "__unknown_kind_%u", kind);
	return (struct d2c_type){ .kind = D2C_OPAQUE,
				  .name = d2c_names_add(reader->btf->graph.names, name) };
}

/* `items` has room for the record's, and one more. */
static void read_record(struct reader *reader, const struct d2c_btf_record *record,
			struct d2c_type *type, struct d2c_item *items)
{
	static const uint8_t graph_kinds[] = {
		[D2C_BTF_INT] = D2C_INT,
		[D2C_BTF_PTR] = D2C_POINTER,
		[D2C_BTF_ARRAY] = D2C_ARRAY,
		[D2C_BTF_STRUCT] = D2C_STRUCT,
		[D2C_BTF_UNION] = D2C_UNION,
		[D2C_BTF_ENUM] = D2C_ENUM,
		[D2C_BTF_FWD] = D2C_FORWARD,
		[D2C_BTF_TYPEDEF] = D2C_TYPEDEF,
		[D2C_BTF_VOLATILE] = D2C_VOLATILE,
		[D2C_BTF_CONST] = D2C_CONST,
		[D2C_BTF_RESTRICT] = D2C_RESTRICT,
		[D2C_BTF_FUNC] = D2C_FUNC,
		[D2C_BTF_FUNC_PROTO] = D2C_PROTO,
		[D2C_BTF_VAR] = D2C_VAR,
		[D2C_BTF_DATASEC] = D2C_SECTION,
		[D2C_BTF_FLOAT] = D2C_FLOAT,
		[D2C_BTF_DECL_TAG] = D2C_DECL_TAG,
		[D2C_BTF_TYPE_TAG] = D2C_TYPE_TAG,
		[D2C_BTF_ENUM64] = D2C_ENUM,
		[D2C_BTF_LOC_PARAM] = D2C_LOCATION,
		[D2C_BTF_LOC_PROTO] = D2C_ARGUMENTS,
		[D2C_BTF_LOCSEC] = D2C_SITES,
	};

	if (record->kind >= D2C_BTF_KIND_COUNT) {
		*type = unknown_type(reader, record->kind);
		return;
	}
	*type = (struct d2c_type){ .kind = graph_kinds[record->kind],
				   .name = name_at(reader, record->name) };
	switch (type->kind) {
	case D2C_INT:
		read_int(record, type);
		break;
	case D2C_FLOAT:
		type->size = record->size_or_type;
		break;
	case D2C_ARRAY:
		read_array(record, type, items);
		break;
	case D2C_STRUCT:
	case D2C_UNION:
		read_aggregate(reader, record, type, items);
		break;
	case D2C_ENUM:
		read_enum(reader, record, type, items);
		break;
	case D2C_FORWARD:
		type->detail = record->kind_flag ? D2C_UNION : D2C_STRUCT;
		break;
	case D2C_PROTO:
		read_prototype(reader, record, type, items);
		break;
	case D2C_SECTION:
		read_section(record, type, items);
		break;
	case D2C_LOCATION:
		read_location(record, type, items);
		break;
	case D2C_ARGUMENTS:
		read_arguments(record, type, items);
		break;
	case D2C_SITES:
		read_sites(record, type, items);
		break;
	case D2C_FUNC:
	case D2C_VAR:
		type->ref = record->size_or_type;
		type->detail = type->kind == D2C_FUNC ? record->vlen : d2c_btf_word(record, 0);
		break;
	case D2C_DECL_TAG:
	case D2C_TYPE_TAG:
		type->ref = record->size_or_type;
		type->flags = record->kind_flag ? D2C_ATTRIBUTE : 0;
		type->detail = type->kind == D2C_DECL_TAG ? d2c_btf_word(record, 0) + 1 : 0;
		break;
	default:
		type->ref = record->size_or_type;
	}
}

static bool read_records(struct reader *reader, struct d2c_error *err)
{
	const struct d2c_btf_view *view = &reader->btf->view;
	struct d2c_graph *graph = &reader->btf->graph;

	if (!d2c_graph_reserve(graph, view->count, (size_t)view->item_count + 1))
		return d2c_fail_memory(err);
	for (uint32_t id = view->first; id < d2c_btf_end(view); id++) {
		struct d2c_btf_record record = d2c_btf_record(view, id);
		struct d2c_type *type = &graph->types.at[graph->types.count++];

		read_record(reader, &record, type, graph->items.at + graph->items.count);
		type->first_item = (uint32_t)graph->items.count;
		graph->items.count += type->item_count;
		if (reader->bad_name)
			return fail_at_name(id, err);
	}
	return true;
}

static bool is_linkage(uint32_t value)
{
	return value <= D2C_EXTERN;
}

static bool are_locations(const struct d2c_graph *graph, d2c_id arguments)
{
	const struct d2c_item *items = d2c_graph_items(graph, arguments);

	for (uint32_t i = 0; i < d2c_graph_type(graph, arguments)->item_count; i++)
		if (items[i].type && d2c_graph_type(graph, items[i].type)->kind != D2C_LOCATION)
			return false;
	return true;
}

static bool are_sites(const struct d2c_graph *graph, d2c_id sites)
{
	for (uint32_t i = 0; i < d2c_site_count(d2c_graph_type(graph, sites)); i++) {
		struct d2c_site site = d2c_site_at(d2c_graph_items(graph, sites), i);
		const struct d2c_type *function = d2c_graph_type(graph, site.function);
		const struct d2c_type *arguments = d2c_graph_type(graph, site.arguments);

		if (function->kind != D2C_FUNC || arguments->kind != D2C_ARGUMENTS ||
		    arguments->item_count != d2c_graph_type(graph, function->ref)->item_count)
			return false;
	}
	return true;
}

/* Whether users of the graph can follow the record without further checks. */
static bool is_sound(const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const struct d2c_type *target = d2c_graph_type(graph, type->ref);

	switch (type->kind) {
	case D2C_FUNC:
		return target->kind == D2C_PROTO && is_linkage(type->detail);
	case D2C_VAR:
		return is_linkage(type->detail);
	case D2C_DECL_TAG:
		if (target->kind == D2C_FUNC)
			target = d2c_graph_type(graph, target->ref);
		return type->detail <= target->item_count;
	case D2C_ARGUMENTS:
		return are_locations(graph, id);
	case D2C_SITES:
		return are_sites(graph, id);
	default:
		return true;
	}
}

static bool check_declarations(const struct d2c_graph *graph, struct d2c_error *err)
{
	for (d2c_id id = graph->first; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if (!is_sound(graph, id))
			return d2c_fail(err, "BTF type %u, the %s '%s', is malformed", id,
					d2c_kind_name(type->kind),
					d2c_graph_text(graph, type->name));
	}
	return true;
}

static uint8_t guess_pointer_size(const struct d2c_graph *graph)
{
	unsigned size = d2c_graph_implied_pointer_size(graph);

	return size ? (uint8_t)size : 8;
}

/* False without memory. */
static bool read_strings(struct reader *reader)
{
	struct d2c_btf *btf = reader->btf;
	struct d2c_names *pool = btf->graph.names;
	struct d2c_btf_strings *shared = &btf->strings;

	if (!d2c_btf_find_strings(&reader->strings, btf->view.strings))
		return false;
	if (btf->view.base)
		return d2c_btf_pool_strings(&reader->strings, pool, NULL);
	shared->size = (uint32_t)btf->view.strings.size;
	shared->count = d2c_names_end(pool) + (reader->is_excerpt ? 0 : reader->strings.count);
	shared->offsets = calloc(shared->count, sizeof(*shared->offsets));
	return shared->offsets &&
	       (reader->is_excerpt
			? d2c_btf_look_up_strings(&reader->strings, pool, shared->offsets)
			: d2c_btf_pool_strings(&reader->strings, pool, shared->offsets));
}

static bool read_graph(struct reader reader, struct d2c_error *err)
{
	struct d2c_graph *graph = &reader.btf->graph;
	bool ok = (read_strings(&reader) || d2c_fail_memory(err)) && read_records(&reader, err) &&
		  d2c_graph_ok(graph, err) && d2c_graph_check(graph, err) &&
		  check_declarations(graph, err);

	if (ok && !graph->pointer_size)
		graph->pointer_size = guess_pointer_size(graph);
	d2c_btf_string_map_free(&reader.strings);
	return ok;
}

bool d2c_btf_read(struct d2c_btf *btf, const struct d2c_btf *base, struct d2c_names *names,
		  unsigned pointer_size, struct d2c_error *err)
{
	if (btf->view.base)
		d2c_graph_init_child(&btf->graph, names, &base->graph);
	else
		d2c_graph_init(&btf->graph, names, pointer_size);
	return read_graph((struct reader){ .btf = btf }, err);
}

bool d2c_btf_read_distilled(struct d2c_btf *btf, struct d2c_names *names, unsigned pointer_size,
			    struct d2c_error *err)
{
	d2c_graph_init(&btf->graph, names, pointer_size);
	return read_graph((struct reader){ .btf = btf, .distilled = true }, err) ||
	       d2c_fail_within(err, D2C_BTF_BASE_SECTION);
}

void d2c_btf_free(struct d2c_btf *btf)
{
	d2c_btf_view_close(&btf->view);
	d2c_graph_free(&btf->graph);
	free(btf->strings.offsets);
	free(btf->base_ids.at);
	*btf = (struct d2c_btf){ 0 };
}

static bool is_unknown(struct reader *reader, uint32_t offset)
{
	return name_at(reader, offset) == D2C_BTF_UNKNOWN_NAME;
}

/* Rules out most of a kernel by a name or an edge, before a record is read. */
static inline bool may_be_shared(struct reader *reader, const struct d2c_btf_record *record,
				 const d2c_id *new_ids, uint32_t id)
{
	switch (record->kind) {
	case D2C_BTF_INT:
		return true; /* their names tell the size of a pointer */
	case D2C_BTF_VAR:
	case D2C_BTF_DATASEC:
	case D2C_BTF_LOCSEC:
		return false;
	case D2C_BTF_PTR:
	case D2C_BTF_CONST:
		return record->size_or_type >= id || new_ids[record->size_or_type] != LEFT_OUT;
	case D2C_BTF_FUNC_PROTO:
		for (size_t i = record->vlen; i-- > 0;)
			if (is_unknown(reader, d2c_btf_parameter(record, i).name))
				return false;
		return true;
	default:
		return record->kind < D2C_BTF_KIND_COUNT && !is_unknown(reader, record->name);
	}
}

/* Gives the record's id in the excerpt, or 0 without memory. Its edges are still the base's. */
static d2c_id add_to_excerpt(struct reader *reader, const struct d2c_btf_record *record)
{
	struct d2c_graph *graph = &reader->btf->graph;
	struct d2c_item *items;
	struct d2c_type type;
	bool known = true;

	if (!d2c_graph_reserve(graph, 1, (size_t)d2c_btf_item_count(record) + 1))
		return 0;
	items = graph->items.at + graph->items.count;
	read_record(reader, record, &type, items);
	if (type.name == D2C_BTF_UNKNOWN_NAME)
		type.name = name_by_text(reader, record->name);
	for (uint32_t i = 0; i < type.item_count; i++)
		known &= items[i].name != D2C_BTF_UNKNOWN_NAME;
	if (!known && !type.name)
		return LEFT_OUT;
	/* A child's forward may still mean this one, so it stays, unlike any other. */
	if (!known)
		type = (struct d2c_type){ type.kind, type.flags | D2C_PARTIAL, type.name,
					  .detail = d2c_graph_end(graph), .size = type.size };
	type.first_item = (uint32_t)graph->items.count;
	graph->items.count += type.item_count;
	graph->types.at[graph->types.count++] = type;
	return d2c_graph_end(graph) - 1;
}

static bool choose_records(struct reader *reader, d2c_id *new_ids, struct d2c_error *err)
{
	struct d2c_btf *btf = reader->btf;
	const struct d2c_btf_view view = btf->view;

	new_ids[0] = 0;
	if (!d2c_graph_add(&btf->graph, &(struct d2c_type){ .kind = D2C_VAR }, NULL) ||
	    !D2C_EXTEND(&btf->base_ids, LEFT_OUT + 1))
		return d2c_fail_memory(err);
	for (uint32_t id = 1; id < d2c_btf_end(&view); id++) {
		struct d2c_btf_record record = d2c_btf_record(&view, id);

		new_ids[id] = may_be_shared(reader, &record, new_ids, id)
				      ? add_to_excerpt(reader, &record)
				      : LEFT_OUT;
		if (reader->bad_name)
			return fail_at_name(id, err);
		if (new_ids[id] != LEFT_OUT && !(new_ids[id] && D2C_PUSH(&btf->base_ids, id)))
			return d2c_fail_memory(err);
	}
	return D2C_PUSH(&btf->base_ids, d2c_btf_end(&view)) || d2c_fail_memory(err);
}

struct renumbering {
	d2c_id *new_ids;
	uint32_t end;
};

/* An edge past the end stays one, for the graph's check to find. */
static d2c_id id_in_excerpt(const void *context, d2c_id id)
{
	const struct renumbering *base = context;

	return id < base->end ? base->new_ids[id] : UINT32_MAX;
}

bool d2c_btf_read_excerpt(struct d2c_btf *btf, const struct d2c_btf_view *base,
			  struct d2c_names *names, unsigned pointer_size, struct d2c_error *err)
{
	uint32_t end = d2c_btf_end(base);
	struct renumbering ids = { malloc(end * sizeof(*ids.new_ids)), end };
	struct reader reader = { .btf = btf, .is_excerpt = true };
	bool ok;

	*btf = (struct d2c_btf){ .view = *base };
	d2c_graph_init(&btf->graph, names, pointer_size);
	ok = ids.new_ids && read_strings(&reader) ? choose_records(&reader, ids.new_ids, err)
						  : d2c_fail_memory(err);
	if (ok)
		d2c_graph_map_edges(&btf->graph, id_in_excerpt, &ids);
	free(ids.new_ids);
	d2c_btf_string_map_free(&reader.strings);
	btf->view = (struct d2c_btf_view){ 0 };
	return ok && d2c_graph_ok(&btf->graph, err) && d2c_graph_check(&btf->graph, err);
}

static d2c_id id_against_base(const void *context, d2c_id id)
{
	const struct d2c_btf *excerpt = context;
	d2c_id first_own = d2c_graph_end(&excerpt->graph);

	return id < first_own ? excerpt->base_ids.at[id]
			      : id - first_own + excerpt->base_ids.at[first_own];
}

void d2c_btf_rebase(const struct d2c_btf *excerpt, struct d2c_graph *child)
{
	d2c_graph_map_edges(child, id_against_base, excerpt);
	child->first = id_against_base(excerpt, child->first);
}
