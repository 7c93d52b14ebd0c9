#include "inspect/show/classes.h"

#include "inspect/show/holes.h"

#include <stdlib.h>

enum {
	MAX_DEPTH = 256,
};

enum state {
	UNSEEN,
	PLAIN,
	DYNAMIC, /* it has a pointer to a table of virtual functions and bases */
};

struct pass {
	struct d2c_graph *graph;
	const struct d2c_catalog *catalog;
	bool by_gaps;
	uint8_t *states; /* by id */
};

bool d2c_has_vtables(const struct d2c_graph *graph)
{
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);
		const struct d2c_item *members = d2c_graph_items(graph, id);

		/* Only bases come before it. */
		for (uint32_t i = 0; type->kind == D2C_STRUCT && i < type->item_count; i++) {
			if (d2c_is_vtable_pointer(graph, &members[i]))
				return true;
			if (!d2c_is_base_class(graph, &members[i]))
				break;
		}
	}
	return false;
}

static bool has_room_for_base(const struct pass *p, d2c_id id, bool is_dynamic)
{
	const struct d2c_type *type = d2c_graph_type(p->graph, id);
	const struct d2c_item *members = d2c_graph_items(p->graph, id);
	uint64_t first = d2c_bits_of(type->size), word = p->graph->pointer_size;

	for (uint32_t i = 0; i < type->item_count; i++)
		first = D2C_MIN(first, d2c_member_offset(&members[i]));
	/* A virtual base without data shares its pointer, at the start. Others lie at the end. */
	return first >= 8 * word ||
	       (is_dynamic && d2c_usage_of(p->catalog, id).padding.bytes >= word);
}

static enum state visit(const struct pass *p, d2c_id id, unsigned depth)
{
	const struct d2c_item *members = d2c_graph_items(p->graph, id);
	struct d2c_type *type;

	if (d2c_graph_type(p->graph, id)->kind != D2C_STRUCT || depth > MAX_DEPTH)
		return PLAIN;
	if (p->states[id])
		return p->states[id];
	p->states[id] = PLAIN;
	type = &p->graph->types.at[id - p->graph->first];
	for (uint32_t i = 0; i < type->item_count; i++) {
		d2c_id base = d2c_is_base_class(p->graph, &members[i])
				      ? p->catalog->entries[members[i].type].bare
				      : 0;

		if (visit(p, base, depth + 1) == DYNAMIC ||
		    d2c_is_vtable_pointer(p->graph, &members[i]))
			p->states[id] = DYNAMIC;
		type->flags |= d2c_graph_type(p->graph, base)->flags & D2C_PARTIAL;
	}
	if (p->by_gaps && has_room_for_base(p, id, p->states[id] == DYNAMIC))
		type->flags |= D2C_PARTIAL;
	return p->states[id];
}

bool d2c_flag_virtual_bases(struct d2c_graph *graph, const struct d2c_catalog *catalog,
			    bool by_gaps, struct d2c_error *err)
{
	struct pass p = { graph, catalog, by_gaps, calloc(d2c_graph_end(graph), 1) };

	if (!p.states)
		return d2c_fail_memory(err);
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++)
		visit(&p, id, 0);
	free(p.states);
	return true;
}
