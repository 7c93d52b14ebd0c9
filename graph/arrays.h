/* Arrays of arrays whose dimensions a producer has nested inside out. */
#pragma once

#include "graph/graph.h"

/*
 * Makes [2][3] of [3][2], and the reverse. The graph is complete and has no parent. No id changes:
 * the outermost array is rewritten, and the inner ones are made anew, since others may share them.
 */
bool d2c_graph_reverse_arrays(struct d2c_graph *graph, struct d2c_error *err);
