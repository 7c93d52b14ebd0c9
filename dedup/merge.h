/*
 * Merging whole graphs, such as the containers of several objects, into one minimal graph.
 *
 * - Each input counts as a unit, with the guarantees of dedup.h.
 * - An input with a forward beside several definitions of its name left that forward open on
 *   purpose: it is not bound to the first of them, as it would be in a compiler's unit.
 */
#pragma once

#include "graph/shapes.h"

struct d2c_merge_input {
	const struct d2c_graph *graph; /* complete; its parent's types, if any, are merged too */
	struct d2c_roots roots;	       /* rewritten to ids of the result */
};

/*
 * `merged` is initialised, empty and has no parent. The inputs may have any name pools: their
 * names are added to that of `merged`. The caller frees `merged`, even on failure.
 */
bool d2c_merge(const struct d2c_merge_input *inputs, size_t input_count, struct d2c_graph *merged,
	       struct d2c_error *err);

/*
 * The first step of merging: makes an input the empty unit of that number, and rewrites its roots
 * to shape ids. Units may be added in any order. False without memory.
 */
bool d2c_add_as_unit(struct d2c_shapes *shapes, uint32_t unit, const struct d2c_merge_input *input);
