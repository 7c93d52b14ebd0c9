/* Which of a graph's integers, floats, vectors and enums C can say. */
#pragma once

#include "inspect/catalog.h"

/* C's own name for an integer or float, or for one of its size and sign; NULL if it has none. */
const char *d2c_builtin_spelling(const struct d2c_graph *graph, d2c_id id);
/*
 * The graph has a vector as an array, and only its being passed or returned shows what it is. If
 * that record can be one, gives the C type of its elements; else NULL.
 */
const char *d2c_vector_element(const struct d2c_catalog *catalog, d2c_id id);
/* An enum that C can declare with that size; any other is written as an integer or as bytes. */
bool d2c_is_plain_enum(const struct d2c_type *type);
