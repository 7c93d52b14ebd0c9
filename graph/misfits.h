/*
 * Holds each layout against itself, for DWARF that misstates a size or leaves one unsaid.
 *
 * Afterwards no member passes the end of its struct or runs into the next, except into the tail
 * padding of a class. What changed is opaque or D2C_PARTIAL, which every format counts.
 */
#pragma once

#include "graph/graph.h"

/* The graph is complete and has no parent. Stand-ins are appended, and no id changes. */
bool d2c_replace_misfits(struct d2c_graph *graph, struct d2c_error *err);
/*
 * For a child's graph, raised, whose ids below `first_own` are its parent's. Fails if one of those
 * types is larger than the place that the child has for it, which shows a wrong parent.
 */
bool d2c_check_fit_of_parent(const struct d2c_graph *graph, d2c_id first_own,
			     struct d2c_error *err);
