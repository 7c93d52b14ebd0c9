#include "graph/id_map.h"

#include <stdlib.h>
#include <string.h>

struct frame {
	d2c_id id;
	uint32_t edge;
	bool undecided;
};

bool d2c_id_map_init(struct d2c_id_map *map, d2c_id first, d2c_id end)
{
	size_t size = ((size_t)(end - first) + 1) * sizeof(*map->to);

	*map = (struct d2c_id_map){ malloc(size), first, end };
	if (map->to)
		memset(map->to, 0xff, size);
	return map->to != NULL;
}

void d2c_id_map_apply(const struct d2c_id_map *map, struct d2c_roots roots)
{
	for (size_t i = 0; i < roots.count; i++)
		roots.at[i] = d2c_mapped(map, roots.at[i]);
}

static d2c_id map_id(const void *map, d2c_id id)
{
	return d2c_mapped(map, id);
}

void d2c_id_map_apply_to_edges(const struct d2c_id_map *map, struct d2c_graph *graph)
{
	const struct d2c_id_map local = *map; /* or each store would reload it */

	d2c_graph_map_edges(graph, map_id, &local);
}

d2c_id d2c_graph_copy(const struct d2c_graph *from, d2c_id id, const struct d2c_id_map *map,
		      struct d2c_graph *to)
{
	struct d2c_type type = *d2c_graph_type(from, id);
	d2c_id copy;

	type.ref = d2c_mapped(map, type.ref);
	copy = d2c_graph_add(to, &type, d2c_graph_items(from, id));
	for (size_t i = to->items.count - type.item_count; copy && i < to->items.count; i++)
		to->items.at[i].type = d2c_mapped(map, to->items.at[i].type);
	return copy;
}

bool d2c_graph_reach(const struct d2c_graph *graph, bool (*stops_at)(const struct d2c_type *type),
		     bool *marks)
{
	d2c_id *pending = malloc(d2c_graph_end(graph) * sizeof(*pending));
	size_t count = 0;

	if (!pending)
		return false;
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++)
		if (marks[id])
			pending[count++] = id;
	while (count > 0) {
		d2c_id id = pending[--count];
		const struct d2c_type *type = d2c_graph_type(graph, id);
		const struct d2c_item *items = d2c_graph_items(graph, id);

		for (uint32_t edge = 0; edge <= type->item_count; edge++) {
			d2c_id target = d2c_edge(type, items, edge);

			if (!marks[target] &&
			    !(stops_at && stops_at(d2c_graph_type(graph, target))))
				pending[count++] = target;
			marks[target] = true;
		}
	}
	free(pending);
	return true;
}

/* Moves the frame on to its next unvisited target, and gives that; 0 if none is left. */
static d2c_id next_unvisited(const struct d2c_graph *graph, const struct d2c_id_map *map,
			     struct frame *frame)
{
	const struct d2c_type *type = d2c_graph_type(graph, frame->id);
	const struct d2c_item *items = d2c_graph_items(graph, frame->id);

	for (uint32_t edge = frame->edge; edge <= type->item_count; edge++) {
		d2c_id target = d2c_edge(type, items, edge);
		d2c_id value = d2c_mapped(map, target);

		if (value == D2C_UNVISITED) {
			frame->edge = edge;
			return target;
		}
		if (value == D2C_UNDECIDED)
			frame->undecided = true;
	}
	return 0;
}

bool d2c_decide_bottom_up(const struct d2c_graph *graph, struct d2c_id_map *map,
			  d2c_decider *decide, void *context)
{
	struct frame *stack = malloc(((size_t)(map->end - map->first) + 1) * sizeof(*stack));

	if (!stack)
		return false;
	for (d2c_id root = map->first; root < map->end; root++) {
		d2c_id next = root;
		size_t depth = 0;

		if (d2c_mapped(map, root) != D2C_UNVISITED)
			continue;
		do {
			if (next) {
				d2c_id_map_set(map, next, D2C_UNDECIDED);
				stack[depth++] = (struct frame){ .id = next };
			}
			next = next_unvisited(graph, map, &stack[depth - 1]);
			if (!next && !stack[--depth].undecided)
				d2c_id_map_set(map, stack[depth].id,
					       decide(context, stack[depth].id));
		} while (depth > 0);
	}
	free(stack);
	return true;
}

bool d2c_collapse(struct d2c_graph *graph, struct d2c_id_map *map)
{
	struct d2c_id_map new_ids;
	size_t kept = 0;

	if (!d2c_id_map_init(&new_ids, map->first, map->end))
		return false;
	for (d2c_id id = map->first; id < map->end; id++) {
		const struct d2c_type *type = &graph->types.at[id - graph->first];
		d2c_id class = d2c_mapped(map, id);

		if (d2c_mapped(&new_ids, class) != D2C_UNVISITED ||
		    (type->kind == D2C_FORWARD && class != id))
			continue;
		d2c_id_map_set(&new_ids, class, graph->first + (d2c_id)kept);
		graph->types.at[kept++] = *type;
	}
	if (kept < graph->types.count) {
		graph->types.count = kept;
		d2c_id_map_apply(&new_ids, (struct d2c_roots){ map->to, map->end - map->first });
		d2c_id_map_apply_to_edges(map, graph);
	}
	free(new_ids.to);
	return true;
}
