/* Numbering shapes in a way that does not depend on how threads were timed. */
#pragma once

#include "graph/id_map.h"
#include "graph/shapes.h"

/*
 * Moves the shapes that some unit holds into the empty `graph`, in the order of `first_seen` and
 * with equal knots merged. `new_ids` gives each one's id there, and 0 for the others; the caller
 * frees it. False without memory.
 */
bool d2c_order_shapes(struct d2c_shapes *shapes, struct d2c_graph *graph,
		      struct d2c_id_map *new_ids);
