/*
 * The type graph: records by id, with their items and names.
 *
 * - Id 0 is void. A graph's own ids are dense, from `first` on.
 * - A graph may extend a parent, which holds the lower ids and must not change meanwhile. The
 *   graph's name pool is then the parent's, or extends it.
 * - Once complete, every edge names a type, and every cycle passes through a member of a struct
 *   or union. Chains may be as long as the input, so nothing recurses along them unchecked.
 * - An addition without memory gives id 0 and sets `failed`: add all, then ask d2c_graph_ok().
 */
#pragma once

#include "graph/type.h"
#include "support/error.h"

struct d2c_graph {
	struct d2c_names *names;	/* borrowed */
	const struct d2c_graph *parent; /* borrowed; may be NULL */
	d2c_id first;			/* the id of types.at[0] */
	D2C_ARRAY(struct d2c_type) types;
	D2C_ARRAY(struct d2c_item) items;
	uint8_t pointer_size;
	bool failed;
};

void d2c_graph_init(struct d2c_graph *graph, struct d2c_names *names, unsigned pointer_size);
void d2c_graph_init_child(struct d2c_graph *graph, struct d2c_names *names,
			  const struct d2c_graph *parent);
/* Accepts a zeroed graph. */
void d2c_graph_free(struct d2c_graph *graph);

/* Makes room for that many more types and items. */
bool d2c_graph_reserve(struct d2c_graph *graph, size_t types, size_t items);
/*
 * Appends a type with its `item_count` items, which are zeroed if `items` is NULL. Pointers into
 * the graph go stale, so neither argument may be one.
 */
d2c_id d2c_graph_add(struct d2c_graph *graph, const struct d2c_type *type,
		     const struct d2c_item *items);
/* Fails if an addition to the graph or its names has. */
bool d2c_graph_ok(const struct d2c_graph *graph, struct d2c_error *err);
/* Fails unless the graph's own edges and cycles are as the rules above say. */
bool d2c_graph_check(const struct d2c_graph *graph, struct d2c_error *err);

/* One more than the highest id. */
static inline d2c_id d2c_graph_end(const struct d2c_graph *graph)
{
	return graph->first + (d2c_id)graph->types.count;
}

static inline const struct d2c_type *d2c_graph_type(const struct d2c_graph *graph, d2c_id id)
{
	static const struct d2c_type void_type = { .kind = D2C_VOID };

	if (!id)
		return &void_type;
	while (id < graph->first)
		graph = graph->parent;
	return &graph->types.at[id - graph->first];
}

/* The type's `item_count` items; never NULL. */
static inline const struct d2c_item *d2c_graph_items(const struct d2c_graph *graph, d2c_id id)
{
	static const struct d2c_item no_items[2]; /* gcc sees a site's two read from it */

	while (id && id < graph->first)
		graph = graph->parent;
	if (!id || !graph->items.at)
		return no_items;
	return graph->items.at + graph->types.at[id - graph->first].first_item;
}

static inline const char *d2c_graph_text(const struct d2c_graph *graph, d2c_name name)
{
	return d2c_names_text(graph->names, name);
}

/* Leads each edge of the graph's own types to what `map` makes of its target. */
static inline void d2c_graph_map_edges(struct d2c_graph *graph,
				       d2c_id (*map)(const void *context, d2c_id id),
				       const void *context)
{
	for (size_t i = 0; i < graph->types.count; i++)
		graph->types.at[i].ref = map(context, graph->types.at[i].ref);
	for (size_t i = 0; i < graph->items.count; i++)
		graph->items.at[i].type = map(context, graph->items.at[i].type);
}

/* The type under all typedefs, qualifiers and type tags. */
d2c_id d2c_graph_unalias(const struct d2c_graph *graph, d2c_id id);
/* In bytes; 0 for void, a forward or a function, and UINT64_MAX on overflow. */
uint64_t d2c_graph_size_of(const struct d2c_graph *graph, d2c_id id);
/* Neither format states it. 0 if none of the graph's own integers tells. */
unsigned d2c_graph_implied_pointer_size(const struct d2c_graph *graph);
/* The stand-in for a pointer of another size than the graph's: an opaque "pointer32". */
struct d2c_type d2c_odd_pointer(struct d2c_names *names, uint64_t size);
/* Whether some array, from that id on, has arrays for elements with no typedef between. */
bool d2c_graph_nests_arrays(const struct d2c_graph *graph, d2c_id from);
/* In lower case, as C spells it where it can: "struct", "pointer", "const". */
const char *d2c_kind_name(unsigned kind);
