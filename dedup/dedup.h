/*
 * From the shapes of all units to one graph that holds each type once.
 *
 * - Sound: a unit's type and its counterpart in the graph unfold to the same records, except that
 *   a forward may have become a definition of its name.
 * - Minimal: no two types of the graph unfold alike, and a name with one definition has no forward.
 *   What functions define for themselves is a scope apart: no forward becomes one of those, and
 *   only lowering merges one with its twin outside.
 * - No guesses: where a name has several definitions, a forward becomes one of them only if the
 *   types around it show which.
 * - Every held type is kept, used or not, in the order in which the sources first have it.
 */
#pragma once

#include "graph/definitions.h"
#include "graph/shapes.h"

/*
 * Initialises `graph` with the shapes' name pool, and rewrites each definition's `type` to an id
 * of it. Unless kept, `shapes` is then only fit to be freed. The caller frees both in any case.
 */
bool d2c_dedup(struct d2c_shapes *shapes, struct d2c_definitions *definitions,
	       struct d2c_graph *graph, struct d2c_error *err);
/*
 * The same without definitions. *is_shared says, by id, whether two or more units hold the type; a
 * forward does not count for its definition. The caller frees that too.
 */
bool d2c_dedup_finding_shared(struct d2c_shapes *shapes, struct d2c_graph *graph, bool **is_shared,
			      struct d2c_error *err);
