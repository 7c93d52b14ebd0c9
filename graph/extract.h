/*
 * Copying some types of a graph, with all that they reach, into a graph of their own.
 *
 * - A tag goes with what it is on. A section keeps the entries, and a list the sites, of the
 *   variables and functions that are copied, and goes if none is left.
 * - The types keep their order.
 * - A forward is flagged D2C_UNBOUND if a definition of its name stays behind, so that it does not
 *   come to mean another.
 */
#pragma once

#include "graph/id_map.h"

/*
 * `marks` is by id, and gains what is copied; a mark on a section or a list of sites is ignored.
 * `graph` may have a parent. Initialises `part`, with the same pool and no parent, and `new_ids`,
 * which gives 0 for what stays behind. The caller frees both, even on failure.
 */
bool d2c_graph_extract(const struct d2c_graph *graph, bool *marks, struct d2c_graph *part,
		       struct d2c_id_map *new_ids, struct d2c_error *err);
/* The same in place, for a graph without a parent. Rewrites `roots`. */
bool d2c_graph_prune(struct d2c_graph *graph, bool *marks, struct d2c_roots roots,
		     struct d2c_error *err);
