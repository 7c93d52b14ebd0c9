#include "btf/raise.h"

#include "graph/chains.h"

#include <stdlib.h>
#include <string.h>

static bool is_bit_field_integer(const struct d2c_type *type)
{
	return type->kind == D2C_INT && type->detail != type->size * 8;
}

static bool has_bit_field_integers(const struct d2c_graph *graph)
{
	for (size_t i = 0; i < graph->types.count; i++)
		if (is_bit_field_integer(&graph->types.at[i]))
			return true;
	return false;
}

/* Without kind_flag, a bit-field's width and part of its offset are in its integer type. */
static bool raise_members(struct d2c_graph *graph)
{
	d2c_id *unaliased = d2c_graph_unalias_all(graph);

	if (!unaliased)
		return false;
	for (size_t t = 0; t < graph->types.count; t++) {
		const struct d2c_type *type = &graph->types.at[t];

		if (!d2c_is_aggregate(type->kind) || type->flags & D2C_FORMAT_FLAG)
			continue;
		for (uint32_t i = 0; i < type->item_count; i++) {
			struct d2c_item *member = &graph->items.at[type->first_item + i];
			const struct d2c_type *base =
				d2c_graph_type(graph, unaliased[member->type]);

			if (is_bit_field_integer(base))
				member->value = d2c_member_value(
					d2c_member_offset(member) + D2C_INT_SHIFT(base->detail),
					D2C_INT_BITS(base->detail));
		}
	}
	free(unaliased);
	return true;
}

static void raise_type(struct d2c_graph *graph, struct d2c_type *type)
{
	type->flags &= ~D2C_FORMAT_FLAG;
	if (type->kind == D2C_INT) {
		type->detail = (uint32_t)D2C_MIN(type->size * 8, D2C_MAX_MEMBER_WIDTH);
		/* Producers leave the CHAR bit clear. */
		if (type->size == 1 && strstr(d2c_graph_text(graph, type->name), "char"))
			type->flags |= D2C_CHAR;
	} else if (type->item_count == 1 && type->kind == D2C_ARRAY) {
		graph->items.at[type->first_item].type = 0;
		type->item_count = 0;
	} else if (type->item_count == 1 && type->kind == D2C_PROTO &&
		   !graph->items.at[type->first_item].type) {
		type->flags |= D2C_UNPROTOTYPED;
	}
}

bool d2c_btf_raise_in_place(struct d2c_graph *graph, struct d2c_error *err)
{
	if (has_bit_field_integers(graph) && !raise_members(graph))
		return d2c_fail_memory(err);
	for (size_t i = 0; i < graph->types.count; i++)
		raise_type(graph, &graph->types.at[i]);
	return true;
}

bool d2c_btf_raise(const struct d2c_graph *stored, struct d2c_roots roots,
		   struct d2c_graph *neutral, d2c_id *first_own, struct d2c_error *err)
{
	size_t items = 0;

	(void)roots;
	*first_own = stored->first;
	d2c_graph_init(neutral, stored->names, stored->pointer_size);
	for (const struct d2c_graph *part = stored; part; part = part->parent)
		items += part->items.count;
	d2c_graph_reserve(neutral, d2c_graph_end(stored), items);
	for (d2c_id id = 1; id < d2c_graph_end(stored); id++)
		d2c_graph_add(neutral, d2c_graph_type(stored, id), d2c_graph_items(stored, id));
	return d2c_graph_ok(neutral, err) && d2c_btf_raise_in_place(neutral, err);
}
