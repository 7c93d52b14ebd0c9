/* Which of a graph's integers, floats and enums C can say. */
#pragma once

#include "graph/graph.h"

/* C's own name for an integer or float, or for one of its size and sign; NULL if it has none. */
const char *d2c_builtin_spelling(const struct d2c_graph *graph, d2c_id id);
/* An enum that C can declare with that size; any other is written as an integer or as bytes. */
bool d2c_is_plain_enum(const struct d2c_type *type);
