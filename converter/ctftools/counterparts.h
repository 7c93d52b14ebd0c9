/*
 * Which records of two graphs have a counterpart in the other, by the rules of illumos's ctfdiff.
 *
 * - Counterparts agree in kind, name, layout and items, and what they refer to are counterparts.
 *   So a difference reaches all the users of a type, through pointers too.
 * - A pointer's size, the order of a union's members and the typedefs under a typedef do not count.
 * - A forward is the counterpart of any definition that it could declare.
 */
#pragma once

#include "graph/graph.h"

/* Sets `found[side][id]`. The caller frees both arrays, even on failure. No graph has a parent. */
bool d2c_find_counterparts(const struct d2c_graph *const graphs[2], bool ignore_integer_names,
			   bool *found[2], struct d2c_error *err);
