/* Passes over a merged graph: what its inputs have in common, and what each has for itself. */
#pragma once

#include "graph/graph.h"
#include "graph/losses.h"

/*
 * Leaves the types that `is_shared` marks, by id, and no function or variable. A definition that
 * they only refer to becomes a forward. Uses up the marks.
 */
bool d2c_keep_shared(struct d2c_graph *graph, bool *is_shared, struct d2c_error *err);
/*
 * A place means something only in its own file. So this drops the sections and inline sites, which
 * it counts, and makes one variable of those that agree in all else.
 */
bool d2c_forget_places(struct d2c_graph *graph, struct d2c_losses *losses, struct d2c_error *err);
