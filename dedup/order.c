#include "dedup/order.h"

#include "dedup/classes.h"
#include "support/sort.h"

#include <stdlib.h>
#include <string.h>

typedef D2C_ARRAY(struct d2c_keyed) shape_list;

/* The list has room for all shapes. */
static bool list_held_shapes(const struct d2c_shapes *shapes, shape_list *list)
{
	d2c_id end = d2c_graph_end(&shapes->graph);
	uint64_t *held = calloc(end / 64 + 1, sizeof(*held));

	if (!held)
		return false;
	for (size_t i = 0; i < shapes->units.count; i++) {
		struct d2c_unit_shapes unit = shapes->units.at[i];

		for (uint32_t w = 0; w < unit.word_count; w++)
			held[unit.words[w].index] |= unit.words[w].bits;
	}
	for (d2c_id id = 1; id < end; id++)
		if (held[id / 64] >> id % 64 & 1)
			list->at[list->count++] =
				(struct d2c_keyed){ shapes->first_seen.at[id], id };
	free(held);
	return true;
}

/* The items stay where they are, and change hands. */
static bool move_shapes(struct d2c_graph *from, const shape_list *list, struct d2c_graph *to,
			struct d2c_id_map *new_ids)
{
	if (!d2c_graph_reserve(to, list->count, 0))
		return false;
	memset(new_ids->to, 0, from->types.count * sizeof(*new_ids->to));
	for (size_t i = 0; i < list->count; i++) {
		to->types.at[to->types.count++] = *d2c_graph_type(from, list->at[i].value);
		d2c_id_map_set(new_ids, list->at[i].value, (d2c_id)i + 1);
	}
	to->items = from->items;
	from->items.at = NULL;
	d2c_graph_free(from);
	d2c_id_map_apply_to_edges(new_ids, to);
	return true;
}

/* Left apart, the copies of a knot would pass for clashing definitions, and block forwards. */
static bool merge_knots(struct d2c_graph *graph, struct d2c_id_map *new_ids)
{
	struct d2c_classes classes;
	bool ok = d2c_classes_init(&classes, graph) && d2c_merge_equal_types(&classes, graph);

	if (ok)
		d2c_id_map_apply(&classes.of,
				 (struct d2c_roots){ new_ids->to, new_ids->end - new_ids->first });
	d2c_classes_free(&classes);
	return ok;
}

bool d2c_order_shapes(struct d2c_shapes *shapes, struct d2c_graph *graph,
		      struct d2c_id_map *new_ids)
{
	d2c_id end = d2c_graph_end(&shapes->graph);
	shape_list list = { 0 };
	bool ok = d2c_id_map_init(new_ids, 1, end) && D2C_RESERVE(&list, end) &&
		  list_held_shapes(shapes, &list) && d2c_sort_keyed(list.at, list.count) &&
		  move_shapes(&shapes->graph, &list, graph, new_ids);

	free(list.at);
	return ok && (!shapes->has_knots || merge_knots(graph, new_ids));
}
