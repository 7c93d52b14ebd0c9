/* Following every chain of `ref` edges at once, in linear time. Both results are for free(). */
#pragma once

#include "graph/graph.h"

static inline bool d2c_is_link(unsigned kind)
{
	return d2c_is_alias(kind) || kind == D2C_ARRAY;
}

/*
 * The aliases and arrays of a complete graph and its parent, each after the one that it refers
 * to, and then 0. NULL without memory.
 */
d2c_id *d2c_graph_chain_order(const struct d2c_graph *graph);
/* d2c_graph_unalias() of every id, by id. NULL without memory. */
d2c_id *d2c_graph_unalias_all(const struct d2c_graph *graph);
