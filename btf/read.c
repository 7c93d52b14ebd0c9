#include "btf/read.h"

#include "graph/sites.h"
#include "support/hash.h"
#include "support/map.h"

#include <stdio.h>
#include <stdlib.h>

enum {
	/* No producer points into the middle of long strings; each such name is hashed anew. */
	MAX_SUFFIX_LENGTH = 4096,
	/* Records and items. A user of the graph may add a few, and all would then be copied. */
	SPARE = 1024,
};

struct reader {
	struct d2c_btf *btf;
	struct d2c_btf_string_map strings;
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
__attribute__((always_inline)) static inline void read_record(struct reader *reader,
							      const struct d2c_btf_record *record,
							      struct d2c_type *type,
							      struct d2c_item *items)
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
	const struct d2c_btf_view view = reader->btf->view;
	struct d2c_graph *graph = &reader->btf->graph;
	uint32_t item_count = 0;

	if (!d2c_graph_reserve(graph, (size_t)view.count + SPARE, (size_t)view.item_count + SPARE))
		return d2c_fail_memory(err);
	for (uint32_t i = 0; i < view.count; i++) {
		struct d2c_btf_record record = d2c_btf_record(&view, view.first + i);
		struct d2c_type *type = &graph->types.at[i];

		read_record(reader, &record, type, graph->items.at + item_count);
		type->first_item = item_count;
		item_count += type->item_count;
		if (reader->bad_name)
			return fail_at_name(view.first + i, err);
	}
	graph->types.count = view.count;
	graph->items.count = item_count;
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

static bool read_graph(struct reader reader, struct d2c_error *err)
{
	struct d2c_btf *btf = reader.btf;
	struct d2c_graph *graph = &btf->graph;
	struct d2c_btf_string_index index;
	bool ok = ((d2c_btf_index_strings(&index, btf->view.strings) &&
		    d2c_btf_pool_strings(&reader.strings, &index, graph->names,
					 btf->view.base ? NULL : &btf->strings)) ||
		   d2c_fail_memory(err)) &&
		  read_records(&reader, err) && d2c_graph_ok(graph, err) &&
		  d2c_graph_check(graph, err) && check_declarations(graph, err);

	if (ok && !graph->pointer_size)
		graph->pointer_size = guess_pointer_size(graph);
	d2c_btf_string_map_free(&reader.strings);
	d2c_btf_string_index_free(&index);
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

struct excerpt_reader {
	struct reader reader;
	uint32_t end;	 /* of the base's ids */
	d2c_id *new_ids; /* by those; 0 for a type that has neither a record nor a stand-in yet */
};

/* Its edges are still the base's. */
static void add_to_excerpt(struct excerpt_reader *e, uint32_t id)
{
	struct d2c_btf *btf = e->reader.btf;
	struct d2c_btf_record record = d2c_btf_record(&btf->view, id);
	struct d2c_graph *graph = &btf->graph;
	struct d2c_item *items = graph->items.at + graph->items.count;
	struct d2c_type type;
	bool known = true;

	read_record(&e->reader, &record, &type, items);
	if (type.name == D2C_BTF_UNKNOWN_NAME)
		type.name = name_by_text(&e->reader, record.name);
	for (uint32_t i = 0; i < type.item_count; i++)
		known &= items[i].name != D2C_BTF_UNKNOWN_NAME;
	/* It equals none of the child's, but a forward may mean it. The id keeps it distinct. */
	if (!known)
		type = (struct d2c_type){ type.kind, type.flags | D2C_PARTIAL, type.name,
					  .detail = id, .size = type.size };
	type.first_item = (uint32_t)graph->items.count;
	graph->items.count += type.item_count;
	e->new_ids[id] = d2c_graph_end(graph);
	graph->types.at[graph->types.count++] = type;
	graph->failed |= !D2C_PUSH(&btf->base_ids, id);
}

static bool read_chosen(struct excerpt_reader *e, const uint32_t *ids, struct d2c_error *err)
{
	struct d2c_btf *btf = e->reader.btf;
	size_t types = 0, items = 0;

	for (; ids[types]; types++) {
		struct d2c_btf_record record = d2c_btf_record(&btf->view, ids[types]);

		items += d2c_btf_item_count(&record);
	}
	if (!d2c_graph_reserve(&btf->graph, types + SPARE, items + 1) ||
	    !D2C_PUSH(&btf->base_ids, 0))
		return d2c_fail_memory(err);
	for (; *ids; ids++) {
		add_to_excerpt(e, *ids);
		if (e->reader.bad_name)
			return fail_at_name(*ids, err);
	}
	return true;
}

/*
 * Each type that is left out gets a stand-in of its own, so that its users stay distinct. An edge
 * past the end stays one, for the graph's check to find.
 */
static d2c_id id_in_excerpt(struct excerpt_reader *e, uint32_t id)
{
	struct d2c_btf *btf = e->reader.btf;

	if (id >= e->end)
		return UINT32_MAX;
	if (id && !e->new_ids[id]) {
		e->new_ids[id] = d2c_graph_add(&btf->graph,
					       &(struct d2c_type){ D2C_VAR, .detail = id }, NULL);
		btf->graph.failed |= !D2C_PUSH(&btf->base_ids, id);
	}
	return e->new_ids[id];
}

/* A stand-in may move the records, so each edge is looked up before it is stored. */
static void renumber_edges(struct excerpt_reader *e)
{
	struct d2c_graph *graph = &e->reader.btf->graph;

	for (size_t i = 0; i < graph->types.count; i++) {
		d2c_id ref = id_in_excerpt(e, graph->types.at[i].ref);

		graph->types.at[i].ref = ref;
	}
	for (size_t i = 0; i < graph->items.count; i++) {
		d2c_id type = id_in_excerpt(e, graph->items.at[i].type);

		graph->items.at[i].type = type;
	}
	graph->failed |= !D2C_PUSH(&e->reader.btf->base_ids, e->end);
}

static bool read_part(struct d2c_btf *btf, const struct d2c_btf_survey *survey,
		      const struct d2c_graph *child, struct d2c_error *err)
{
	uint32_t end = d2c_btf_end(&btf->view), *ids = NULL;
	struct excerpt_reader e = { { .btf = btf }, end, calloc(end, sizeof(*e.new_ids)) };
	bool ok;

	if (e.new_ids && d2c_btf_look_up_strings(&e.reader.strings, &survey->strings, child->names,
						 &btf->strings))
		ids = d2c_btf_choose(&btf->view, survey, &e.reader.strings, &btf->strings, child);
	ok = ids ? read_chosen(&e, ids, err) : d2c_fail_memory(err);
	if (ok)
		renumber_edges(&e);
	free(ids);
	free(e.new_ids);
	d2c_btf_string_map_free(&e.reader.strings);
	return ok && d2c_graph_ok(&btf->graph, err) && d2c_graph_check(&btf->graph, err);
}

/* Whether two definitions have one name and size. Without memory they may. */
static bool may_repeat_a_definition(const struct d2c_graph *graph)
{
	struct d2c_map seen = { 0 };
	bool repeats = false;

	for (size_t i = 0; !repeats && i < graph->types.count; i++) {
		const struct d2c_type *type = &graph->types.at[i];
		uint32_t *count;

		if (!type->name || !d2c_is_declarable(type->kind))
			continue;
		count = d2c_map_slot(&seen, type->size << 32 | type->name);
		repeats = !count || ++*count > 1;
	}
	d2c_map_free(&seen);
	return repeats;
}

bool d2c_btf_read_excerpt(struct d2c_btf *btf, const struct d2c_btf_view *base,
			  const struct d2c_btf_survey *survey, const struct d2c_graph *child,
			  unsigned pointer_size, struct d2c_error *err)
{
	bool ok;

	*btf = (struct d2c_btf){ .view = *base };
	d2c_graph_init(&btf->graph, child->names, pointer_size);
	ok = read_part(btf, survey, child, err);
	btf->view = (struct d2c_btf_view){ 0 };
	if (ok ? !may_repeat_a_definition(&btf->graph) : err->code == D2C_ERROR_NO_MEMORY)
		return ok;
	/* Only all of the base tells whether those are equal, or the true ids of damaged types. */
	d2c_btf_free(btf);
	return d2c_btf_view_open(&btf->view, base->bytes, NULL, err) &&
	       d2c_btf_read(btf, NULL, child->names, pointer_size, err);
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
