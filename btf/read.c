#include "btf/read.h"

#include "graph/sites.h"
#include "support/hash.h"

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
	d2c_btf_string_index_free(&btf->survey.strings);
	free(btf->survey.names);
	free(btf->survey.edges);
	*btf = (struct d2c_btf){ 0 };
}

/*
 * An excerpt is what is left of the base after a few filters, each of which drops only what no
 * child with the pool's names can share. Kinds come in no order, so what is done for every record
 * is done without branches.
 */

/* By kind. One without a row is never shared. */
static const struct sharing {
	bool is_shared;
	bool by_any_name;
	uint8_t edge_word;  /* in the whole record; 0 if it has none but in items */
	uint8_t item_words; /* 0 unless each item starts with a name */
	bool items_have_types;
} sharing[UINT8_MAX + 1] = {
	[D2C_BTF_INT] = { true, .by_any_name = true }, /* which tells the size of a pointer */
	[D2C_BTF_PTR] = { true, .edge_word = 2 },
	[D2C_BTF_ARRAY] = { true, .edge_word = 3 },
	[D2C_BTF_STRUCT] = { true, .item_words = 3, .items_have_types = true },
	[D2C_BTF_UNION] = { true, .item_words = 3, .items_have_types = true },
	[D2C_BTF_ENUM] = { true, .item_words = 2 },
	[D2C_BTF_FWD] = { .is_shared = true },
	[D2C_BTF_TYPEDEF] = { true, .edge_word = 2 },
	[D2C_BTF_VOLATILE] = { true, .edge_word = 2 },
	[D2C_BTF_CONST] = { true, .edge_word = 2 },
	[D2C_BTF_RESTRICT] = { true, .edge_word = 2 },
	[D2C_BTF_FUNC] = { true, .edge_word = 2 },
	[D2C_BTF_FUNC_PROTO] = { true, .edge_word = 2, .item_words = 2, .items_have_types = true },
	[D2C_BTF_FLOAT] = { .is_shared = true },
	[D2C_BTF_DECL_TAG] = { true, .edge_word = 2 },
	[D2C_BTF_TYPE_TAG] = { true, .edge_word = 2 },
	[D2C_BTF_ENUM64] = { true, .item_words = 3 },
	[D2C_BTF_LOC_PARAM] = { .is_shared = true },
	[D2C_BTF_LOC_PROTO] = { .is_shared = true },
};

static uint32_t value_if(bool condition, uint32_t value)
{
	return value & -(uint32_t)condition;
}

bool d2c_btf_survey(struct d2c_btf *base, struct d2c_error *err)
{
	const struct d2c_btf_view view = base->view;
	const uint32_t end = d2c_btf_end(&view);
	uint32_t *names = base->survey.names = malloc(end * sizeof(*names));
	uint32_t *edges = base->survey.edges = malloc(end * sizeof(*edges));

	if (!names || !edges)
		return d2c_fail_memory(err);
	for (uint32_t id = 1; id < end; id++) {
		const uint8_t *head = view.types.data + view.offsets[id - 1];
		const struct sharing *rule = &sharing[view.kinds[id - 1]];
		uint32_t words =
			D2C_BTF_INFO_VLEN(d2c_load32(head + 4, view.big_endian)) * rule->item_words;
		bool by_item = (words != 0) & (d2c_load32(head, view.big_endian) == 0);
		size_t name_at =
			value_if(by_item, D2C_BTF_HEAD_SIZE + 4 * (words - rule->item_words));
		uint32_t edge = d2c_load32(head + (size_t)4 * rule->edge_word, view.big_endian);

		names[id] =
			value_if(!rule->by_any_name, d2c_load32(head + name_at, view.big_endian));
		edges[id] = D2C_MIN(value_if(rule->edge_word, edge), end);
	}
	return d2c_btf_index_strings(&base->survey.strings, view.strings) || d2c_fail_memory(err);
}

struct chooser {
	struct reader reader;
	uint32_t end;
	/* By the base's id. Edges past the end lead to `end`, and stay for the graph's check. */
	bool *stays;
	d2c_id *new_ids; /* 0 for a type that has neither a record nor a stand-in yet */
};

static void filter_by_name(bool *restrict stays, const struct d2c_btf *base,
			   const struct d2c_btf_string_map *strings)
{
	for (uint32_t id = 1; id < d2c_btf_end(&base->view); id++)
		stays[id] = sharing[base->view.kinds[id - 1]].is_shared &
			    !d2c_btf_is_unknown(strings, base->survey.names[id]);
}

/* Most edges of a chain lead to higher ids. What is left of others makes the excerpt larger. */
static void filter_by_edge(bool *stays, const uint32_t *edges, uint32_t end)
{
	for (uint32_t id = end - 1; id > 0; id--)
		stays[id] &= stays[edges[id]];
}

/* The next id that stays. */
static uint32_t next_left(const struct chooser *c, uint32_t id)
{
	return (uint32_t)((const bool *)memchr(c->stays + id + 1, true, c->end - id) - c->stays);
}

static bool may_share_items(const struct chooser *c, const struct d2c_btf_record *record)
{
	const struct sharing *rule = &sharing[record->kind];

	for (size_t i = 0; i < (size_t)record->vlen * rule->item_words; i += rule->item_words)
		if ((rule->items_have_types &&
		     !c->stays[D2C_MIN(d2c_btf_word(record, i + 1), c->end)]) ||
		    d2c_btf_is_unknown(&c->reader.strings, d2c_btf_word(record, i)))
			return false;
	return true;
}

/*
 * A named definition stays in any case, since a child's forward may mean it. Makes room for the
 * records that stay.
 */
static void filter_by_items(const struct chooser *c)
{
	const struct d2c_btf_view *view = &c->reader.btf->view;
	size_t types = 0, items = 0;

	for (uint32_t id = 0; (id = next_left(c, id)) < c->end;) {
		struct d2c_btf_record record = d2c_btf_record(view, id);

		c->stays[id] = record.name || may_share_items(c, &record);
		types += c->stays[id];
		items += value_if(c->stays[id], record.vlen + (record.kind == D2C_BTF_ARRAY));
	}
	d2c_graph_reserve(&c->reader.btf->graph, types, items);
}

static void filter(const struct chooser *c, const struct d2c_btf *base)
{
	c->stays[0] = c->stays[c->end] = true;
	filter_by_name(c->stays, base, &c->reader.strings);
	filter_by_edge(c->stays, base->survey.edges, c->end);
	filter_by_items(c);
	filter_by_edge(c->stays, base->survey.edges, c->end);
}

/* Its edges are still the base's. False without memory. */
static bool add_to_excerpt(struct chooser *c, uint32_t id)
{
	struct d2c_btf *btf = c->reader.btf;
	struct d2c_btf_record record = d2c_btf_record(&btf->view, id);
	struct d2c_graph *graph = &btf->graph;
	struct d2c_item *items;
	struct d2c_type type;
	bool known = true;

	if (!d2c_graph_reserve(graph, 1, (size_t)d2c_btf_item_count(&record) + 1))
		return false;
	items = graph->items.at + graph->items.count;
	read_record(&c->reader, &record, &type, items);
	if (type.name == D2C_BTF_UNKNOWN_NAME)
		type.name = name_by_text(&c->reader, record.name);
	for (uint32_t i = 0; i < type.item_count; i++)
		known &= items[i].name != D2C_BTF_UNKNOWN_NAME;
	/* It is then unlike any other. */
	if (!known)
		type = (struct d2c_type){ type.kind, type.flags | D2C_PARTIAL, type.name,
					  .detail = id, .size = type.size };
	type.first_item = (uint32_t)graph->items.count;
	graph->items.count += type.item_count;
	c->new_ids[id] = d2c_graph_end(graph);
	graph->types.at[graph->types.count++] = type;
	return D2C_PUSH(&btf->base_ids, id);
}

static bool read_what_is_left(struct chooser *c, struct d2c_error *err)
{
	for (uint32_t id = 0; (id = next_left(c, id)) < c->end;) {
		if (!add_to_excerpt(c, id))
			return d2c_fail_memory(err);
		if (c->reader.bad_name)
			return fail_at_name(id, err);
	}
	return true;
}

/* Each type that is left out gets a stand-in of its own, so that its users stay distinct. */
static d2c_id id_in_excerpt(struct chooser *c, uint32_t id)
{
	struct d2c_btf *btf = c->reader.btf;

	if (id >= c->end)
		return UINT32_MAX;
	if (id && !c->new_ids[id]) {
		c->new_ids[id] = d2c_graph_add(&btf->graph,
					       &(struct d2c_type){ D2C_VAR, .detail = id }, NULL);
		btf->graph.failed |= !D2C_PUSH(&btf->base_ids, id);
	}
	return c->new_ids[id];
}

static void renumber_edges(struct chooser *c)
{
	struct d2c_graph *graph = &c->reader.btf->graph;

	for (size_t i = 0; i < graph->types.count; i++) {
		d2c_id ref = id_in_excerpt(c, graph->types.at[i].ref);

		graph->types.at[i].ref = ref;
	}
	for (size_t i = 0; i < graph->items.count; i++) {
		d2c_id type = id_in_excerpt(c, graph->items.at[i].type);

		graph->items.at[i].type = type;
	}
}

bool d2c_btf_read_excerpt(struct d2c_btf *btf, const struct d2c_btf *base, struct d2c_names *names,
			  unsigned pointer_size, struct d2c_error *err)
{
	uint32_t end = d2c_btf_end(&base->view);
	struct chooser c = { .reader.btf = btf,
			     .end = end,
			     .stays = malloc((end + 1) * sizeof(*c.stays)),
			     .new_ids = calloc(end, sizeof(*c.new_ids)) };
	bool ok;

	*btf = (struct d2c_btf){ .view = base->view };
	d2c_graph_init(&btf->graph, names, pointer_size);
	ok = (c.stays && c.new_ids && D2C_PUSH(&btf->base_ids, 0) &&
	      d2c_btf_look_up_strings(&c.reader.strings, &base->survey.strings, names,
				      &btf->strings)) ||
	     d2c_fail_memory(err);
	if (ok)
		filter(&c, base);
	ok = ok && read_what_is_left(&c, err);
	if (ok) {
		renumber_edges(&c);
		btf->graph.failed |= !D2C_PUSH(&btf->base_ids, end);
	}
	free(c.stays);
	free(c.new_ids);
	d2c_btf_string_map_free(&c.reader.strings);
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
