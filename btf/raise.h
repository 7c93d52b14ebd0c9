/* Restates stored BTF in the neutral graph's terms. */
#pragma once

#include "graph/graph.h"

/*
 * Initialises `neutral` as a graph without a parent that holds all the types of `stored`, those
 * of its parent too, under the same ids and in the same pool. Arrays lose their index types, and
 * a bit-field stated in an integer type becomes a member's width. The caller frees `neutral`,
 * even on failure.
 */
bool d2c_btf_raise(const struct d2c_graph *stored, struct d2c_graph *neutral,
		   struct d2c_error *err);
