/* A value for each type of a graph, such as its class or its new id, and walks that fill it in. */
#pragma once

#include "graph/graph.h"

#define D2C_UNVISITED UINT32_MAX
#define D2C_UNDECIDED (UINT32_MAX - 1)

/* Ids below `first`, void among them, map to themselves. */
struct d2c_id_map {
	d2c_id *to;
	d2c_id first, end;
};

/* Every id starts as D2C_UNVISITED. False without memory; free(map->to) releases it. */
bool d2c_id_map_init(struct d2c_id_map *map, d2c_id first, d2c_id end);

static inline d2c_id d2c_mapped(const struct d2c_id_map *map, d2c_id id)
{
	return id < map->first ? id : map->to[id - map->first];
}

static inline void d2c_id_map_set(struct d2c_id_map *map, d2c_id id, d2c_id value)
{
	map->to[id - map->first] = value;
}

void d2c_id_map_apply(const struct d2c_id_map *map, struct d2c_roots roots);
void d2c_id_map_apply_to_edges(const struct d2c_id_map *map, struct d2c_graph *graph);

/* Appends a type of `from` to `to`, with its edges mapped. Gives its new id, as d2c_graph_add(). */
d2c_id d2c_graph_copy(const struct d2c_graph *from, d2c_id id, const struct d2c_id_map *map,
		      struct d2c_graph *to);

/* A type has edges 0 to `item_count`: first its `ref`, then one for each item. */
static inline d2c_id d2c_edge(const struct d2c_type *type, const struct d2c_item *items,
			      uint32_t edge)
{
	return edge ? items[edge - 1].type : type->ref;
}

/*
 * Adds to `marks`, which is by id, all that the marked types reach. A type for which `stops_at`,
 * unless NULL, is true is marked but not followed. False without memory.
 */
bool d2c_graph_reach(const struct d2c_graph *graph, bool (*stops_at)(const struct d2c_type *type),
		     bool *marks);

typedef d2c_id d2c_decider(void *context, d2c_id id);

/*
 * Maps each unvisited type to what `decide` says, once the targets of its edges are mapped. A type
 * that reaches a cycle or an undecided type first becomes D2C_UNDECIDED. False without memory.
 */
bool d2c_decide_bottom_up(const struct d2c_graph *graph, struct d2c_id_map *map,
			  d2c_decider *decide, void *context);

/*
 * `map` gives each type a member of its class, or 0 to drop it. Keeps the first type of each class,
 * but never a forward in place of a definition, and leaves the new ids in `map`. The items of the
 * others stay behind, unused. False without memory.
 */
bool d2c_collapse(struct d2c_graph *graph, struct d2c_id_map *map);
