#include "btf/raise.h"

#include "graph/chains.h"

#include <stdlib.h>
#include <string.h>

static bool is_bit_field_integer(const struct d2c_type *type)
{
	return type->kind == D2C_INT && type->detail != type->size * 8;
}

/* Without kind_flag, a bit-field's width and part of its offset are in its integer type. */
static void raise_members(const struct d2c_graph *stored, const d2c_id *unaliased,
			  struct d2c_item *members, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct d2c_type *base = d2c_graph_type(stored, unaliased[members[i].type]);

		if (is_bit_field_integer(base))
			members[i].value = d2c_member_value(d2c_member_offset(&members[i]) +
								    D2C_INT_SHIFT(base->detail),
							    D2C_INT_BITS(base->detail));
	}
}

static void raise_integer(const struct d2c_graph *stored, struct d2c_type *type)
{
	type->detail = (uint32_t)D2C_MIN(type->size * 8, D2C_MAX_MEMBER_WIDTH);
	/* Producers leave the CHAR bit clear. */
	if (type->size == 1 && strstr(d2c_graph_text(stored, type->name), "char"))
		type->flags |= D2C_CHAR;
}

static void raise_type(const struct d2c_graph *stored, const d2c_id *unaliased, d2c_id id,
		       struct d2c_graph *neutral)
{
	struct d2c_type type = *d2c_graph_type(stored, id);
	const struct d2c_item *items = d2c_graph_items(stored, id);
	bool widths_in_types = d2c_is_aggregate(type.kind) && !(type.flags & D2C_FORMAT_FLAG);

	type.flags &= ~D2C_FORMAT_FLAG;
	if (type.kind == D2C_INT)
		raise_integer(stored, &type);
	else if (type.kind == D2C_ARRAY)
		type.item_count = 0;
	else if (type.kind == D2C_PROTO && type.item_count == 1 && !items[0].type)
		type.flags |= D2C_UNPROTOTYPED;
	if (d2c_graph_add(neutral, &type, items) && widths_in_types && type.item_count)
		raise_members(stored, unaliased,
			      neutral->items.at + neutral->items.count - type.item_count,
			      type.item_count);
}

bool d2c_btf_raise(const struct d2c_graph *stored, struct d2c_roots roots,
		   struct d2c_graph *neutral, d2c_id *first_own, struct d2c_error *err)
{
	d2c_id *unaliased = d2c_graph_unalias_all(stored);
	size_t items = 0;

	(void)roots;
	*first_own = stored->first;
	d2c_graph_init(neutral, stored->names, stored->pointer_size);
	if (!unaliased)
		return d2c_fail_memory(err);
	for (const struct d2c_graph *part = stored; part; part = part->parent)
		items += part->items.count;
	d2c_graph_reserve(neutral, d2c_graph_end(stored), items);
	for (d2c_id id = 1; id < d2c_graph_end(stored); id++)
		raise_type(stored, unaliased, id, neutral);
	free(unaliased);
	return d2c_graph_ok(neutral, err);
}
