/*
 * Merging the types of a graph that unfold to the same records.
 *
 * - Of equal types the first survives, and the survivors keep their order. Edges may lead to
 *   higher ids as well as lower ones.
 * - A forward whose name has exactly one definition of the kind declared, once equal types are
 *   merged, gives way to that definition. Other forwards stay, as do those flagged D2C_UNBOUND.
 * - The items of the types that go stay in the graph, unused.
 * - No D2C_VAR, D2C_SECTION or D2C_SITES record is ever merged with another.
 */
#pragma once

#include "graph/graph.h"

/*
 * Works in place on a complete graph without a parent, and rewrites `roots`, which are ids of it
 * or 0, to match. After a failure the graph is only fit to be freed.
 */
bool d2c_minimise(struct d2c_graph *graph, struct d2c_roots roots, struct d2c_error *err);
