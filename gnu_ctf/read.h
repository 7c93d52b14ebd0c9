/*
 * From a view to a graph in GNU's terms, which compares record for record with lower.h's.
 *
 * - The types of all dictionaries come first, in the view's order. Then come the functions and
 *   variables, each once however many parts list it. They are D2C_STATIC, since no linkage
 *   is stored.
 * - The result has passed d2c_graph_check().
 */
#pragma once

#include "gnu_ctf/view.h"
#include "graph/graph.h"

/*
 * `graph` is initialised and empty, and borrows nothing from the view. For a child outside an
 * archive it is a child of the parent's graph, of which `parent_types` records are stored types.
 */
bool d2c_gnu_read(const struct d2c_gnu_view *view, uint32_t parent_types, struct d2c_graph *graph,
		  struct d2c_error *err);
