#include "inspect/diff/shapes.h"

#include "graph/id_map.h"
#include "graph/integers.h"
#include "support/hash.h"

#include <stdlib.h>

#define QUALIFIERS ((1u << D2C_QUALIFIER_BITS) - 1)

struct frame {
	d2c_id id;
	uint32_t next_edge;
};

struct interner {
	struct d2c_comparison *c;
	struct d2c_diff_side *side;
	D2C_ARRAY(struct d2c_item) items;
	bool *seen;
	struct frame *stack;
};

d2c_name d2c_common_name(struct d2c_comparison *c, struct d2c_diff_side *side, d2c_name name)
{
	if (name && !side->common_names[name]) {
		struct d2c_name_entry entry = d2c_names_entry(side->graph->names, name);

		side->common_names[name] =
			d2c_names_add_hashed(&c->names, entry.text, entry.length,
					     d2c_hash_bytes(entry.text, entry.length), true);
	}
	return side->common_names[name];
}

d2c_shape d2c_member_shape(const struct d2c_comparison *c, const struct d2c_diff_side *side,
			   const struct d2c_item *member)
{
	if (c->widths_in_types && d2c_member_width(member))
		return d2c_bare_type(&side->catalog, member->type)->flags & D2C_SIGNED;
	return side->records[member->type].use;
}

static bool is_base(unsigned kind)
{
	return kind == D2C_INT || kind == D2C_FLOAT || kind == D2C_OPAQUE;
}

/* Whether users know the type by its name alone. */
static bool is_cut(const struct d2c_type *type)
{
	return is_base(type->kind) || type->kind == D2C_FORWARD || type->kind == D2C_TYPEDEF ||
	       (d2c_is_declarable(type->kind) && type->name) || type->kind >= D2C_DECL_TAG;
}

static d2c_shape intern(struct interner *in, struct d2c_type type, const struct d2c_item *items)
{
	d2c_id id = d2c_shapes_intern(&in->c->shapes, &type, items, 0);

	in->c->failed |= !id || id >> (32 - D2C_QUALIFIER_BITS);
	return in->c->failed ? 0 : id << D2C_QUALIFIER_BITS;
}

static d2c_name name_of(struct interner *in, const struct d2c_type *type)
{
	const char *name = d2c_graph_text(in->side->graph, type->name);
	const char *usual = type->kind == D2C_INT ? d2c_usual_integer_name(name) : NULL;

	if (usual && strcmp(name, "signed char") != 0)
		return d2c_names_add(&in->c->names, usual);
	return d2c_common_name(in->c, in->side, type->name);
}

/* Puts the declaration tags of a record and its first `count` items on top of a shape. */
static d2c_shape with_tags(struct interner *in, d2c_shape shape, d2c_id id, uint32_t count)
{
	const struct d2c_catalog *catalog = &in->side->catalog;

	if (in->c->options->ignore_declaration_tags)
		return shape;
	for (uint32_t component = 0; component <= count; component++) {
		d2c_id tag = d2c_catalog_tag(catalog, id, component);

		for (; tag; tag = catalog->entries[tag].next)
			shape = intern(
				in,
				(struct d2c_type){
					.kind = D2C_DECL_TAG,
					.name = name_of(in, d2c_graph_type(catalog->graph, tag)),
					.ref = shape,
					.detail = component },
				NULL);
	}
	return shape;
}

/* Translates the items of a record in the interner's array, and gives how many there are. */
static uint32_t translate_items(struct interner *in, d2c_id id, bool with_names)
{
	const struct d2c_type *type = d2c_graph_type(in->side->graph, id);
	const struct d2c_item *items = d2c_graph_items(in->side->graph, id);

	if (!D2C_RESERVE(&in->items, type->item_count)) {
		in->c->failed = true;
		return 0;
	}
	for (uint32_t i = 0; i < type->item_count; i++)
		in->items.at[i] = (struct d2c_item){
			with_names ? d2c_common_name(in->c, in->side, items[i].name) : 0,
			d2c_is_aggregate(type->kind)
				? d2c_member_shape(in->c, in->side, &items[i])
				: d2c_unqualified(in->side->records[items[i].type].use),
			type->kind == D2C_ENUM ? d2c_enumerator_bits(type, items[i].value)
					       : items[i].value,
		};
	return type->item_count;
}

/* The tags lie in `ref`, so that the shape is still a record of the type's own kind. */
static d2c_shape intern_body(struct interner *in, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(in->side->graph, id);
	struct d2c_type body = { .kind = type->kind,
				 .name = name_of(in, type),
				 .ref = with_tags(in, 0, id, type->item_count),
				 .size = type->size,
				 .item_count = translate_items(in, id, true) };

	return intern(in, body, in->items.at);
}

static d2c_shape intern_array(struct interner *in, uint64_t length, d2c_shape element)
{
	const struct d2c_type *inner =
		d2c_graph_type(&in->c->shapes.graph, element >> D2C_QUALIFIER_BITS);
	struct d2c_type array = { .kind = D2C_ARRAY, .ref = element & ~QUALIFIERS, .size = length };

	if (in->c->flatten && inner->kind == D2C_ARRAY) {
		array.size *= inner->size;
		array.ref = inner->ref;
	}
	return intern(in, array, NULL) | (element & QUALIFIERS);
}

static d2c_shape intern_stub(struct interner *in, const struct d2c_type *type)
{
	struct d2c_type stub = { .kind = is_base(type->kind) ? D2C_INT : type->kind,
				 .name = name_of(in, type) };

	if (d2c_is_declarable(type->kind))
		stub.kind = D2C_FORWARD;
	return intern(in, stub, NULL);
}

static d2c_shape intern_use(struct interner *in, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(in->side->graph, id);
	d2c_shape under = in->side->records[type->ref].use;
	struct d2c_type shape = { .kind = type->kind, .ref = under };

	if (is_cut(type))
		return type->kind >= D2C_DECL_TAG ? 0 : intern_stub(in, type);
	if (d2c_is_declarable(type->kind))
		return intern_body(in, id);
	if (type->kind == D2C_ARRAY)
		return intern_array(in, type->size, under);
	if (d2c_is_qualifier(type->kind))
		return under | 1u << (type->kind - D2C_CONST);
	if (type->kind == D2C_TYPE_TAG) {
		shape.name = name_of(in, type);
		shape.ref &= ~QUALIFIERS;
		return in->c->options->ignore_type_tags
			       ? under
			       : intern(in, shape, NULL) | (under & QUALIFIERS);
	}
	shape.item_count = translate_items(in, id, false);
	return intern(in, shape, in->items.at);
}

static void intern_reachable(struct interner *in, d2c_id root)
{
	const struct d2c_graph *graph = in->side->graph;
	size_t depth = 0;

	in->stack[depth++] = (struct frame){ root, 0 };
	while (depth > 0) {
		struct frame *top = &in->stack[depth - 1];
		const struct d2c_type *type = d2c_graph_type(graph, top->id);
		uint32_t edge = top->next_edge++;
		d2c_id next;

		/* A cycle without a name on it closes with the shape that an open type has: 0. */
		in->seen[top->id] = true;
		if (is_cut(type) || edge > type->item_count) {
			in->side->records[top->id].use = intern_use(in, top->id);
			depth--;
			continue;
		}
		next = d2c_edge(type, d2c_graph_items(graph, top->id), edge);
		if (next && !in->seen[next])
			in->stack[depth++] = (struct frame){ next, 0 };
	}
}

static d2c_shape intern_symbol(struct interner *in, d2c_id id, struct d2c_type shape)
{
	const struct d2c_comparison *c = in->c;
	const struct d2c_type *type = d2c_graph_type(in->side->graph, id);
	struct d2c_variable_place place = d2c_catalog_place(&in->side->catalog, id);

	if (c->compare_linkage[type->kind])
		shape.detail = type->detail;
	if (type->kind == D2C_FUNC)
		shape.item_count = translate_items(in, type->ref, true);
	if (c->compare_sections && place.section)
		shape.size = (uint64_t)name_of(in, d2c_graph_type(in->side->graph, place.section))
				     << 32 |
			     (c->options->compare_variable_offsets ? place.offset : 0);
	return with_tags(in, intern(in, shape, in->items.at), id, shape.item_count);
}

/* 0 for a record that is no subject of changes. */
static d2c_shape intern_definition(struct interner *in, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(in->side->graph, id);
	struct d2c_type shape = { .kind = type->kind,
				  .name = name_of(in, type),
				  .ref = in->side->records[type->ref].use };

	if (is_base(type->kind)) {
		shape.size = type->size;
		shape.detail = type->detail;
		shape.flags = type->flags & D2C_SIGNED;
		return intern(in, shape, NULL);
	}
	if (d2c_is_declarable(type->kind))
		return type->name || type->kind == D2C_ENUM ? intern_body(in, id) : 0;
	/* Not the stub of a typedef of void, which has the same fields. */
	shape.flags = D2C_FORMAT_FLAG;
	if (type->kind == D2C_TYPEDEF)
		return with_tags(in, intern(in, shape, NULL), id, 0);
	return d2c_is_symbol(type->kind) ? intern_symbol(in, id, shape) : 0;
}

void d2c_intern_side(struct d2c_comparison *c, struct d2c_diff_side *side)
{
	d2c_id end = d2c_graph_end(side->graph);
	struct interner in = { .c = c,
			       .side = side,
			       .seen = calloc(end, sizeof(*in.seen)),
			       .stack = malloc(end * sizeof(*in.stack)) };

	side->records = calloc(end, sizeof(*side->records));
	side->common_names =
		calloc(d2c_names_end(side->graph->names) + 1, sizeof(*side->common_names));
	c->failed |= !in.seen || !in.stack || !side->records || !side->common_names;
	for (d2c_id id = 1; id < end && !c->failed; id++)
		if (!in.seen[id])
			intern_reachable(&in, id);
	/* Between interfaces the exports stand in for the functions and variables. */
	for (d2c_id id = 1; id < end && !c->failed; id++)
		if (!c->options->abi || !d2c_is_symbol(d2c_graph_type(side->graph, id)->kind))
			side->records[id].definition = intern_definition(&in, id);
	free(in.items.at);
	free(in.seen);
	free(in.stack);
}
