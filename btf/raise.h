/* Restates stored BTF in the neutral graph's terms. */
#pragma once

#include "graph/graph.h"

/*
 * As a format's raise(). Types keep their ids. Arrays lose their index types, and a bit-field
 * stated in an integer type becomes a member's width.
 */
bool d2c_btf_raise(const struct d2c_graph *stored, struct d2c_roots roots,
		   struct d2c_graph *neutral, d2c_id *first_own, struct d2c_error *err);
/* The same without a copy, for a graph that has no parent. */
bool d2c_btf_raise_in_place(struct d2c_graph *graph, struct d2c_error *err);
