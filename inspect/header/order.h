/*
 * The order of a header, which owes nothing to ids, and so nothing to the order of linking.
 *
 * - Enums come first, then typedefs, then the other kinds; each kind by name. An anonymous type
 *   goes by the name of its first item.
 * - Of namesakes the largest is first. Those that are still alike are told apart by the nearest
 *   difference in what they refer to, so that a change far from them does not swap them.
 */
#pragma once

#include "graph/graph.h"

/* Records that are not in the list count as alike. False without memory. */
bool d2c_sort_for_header(const struct d2c_graph *graph, d2c_id_list *ids);
