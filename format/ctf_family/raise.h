/*
 * From a graph in the terms of either CTF to one in no format's terms.
 *
 * - Void is id 0, arrays have no index type, and a bit-field is a member with a width, whose type
 *   is the one that it was cut from. The types that stood for these are gone.
 * - What CTF does not hold stays lost: tags, parameter names, in Sun's a bit-field's typedef.
 */
#pragma once

#include "graph/graph.h"

/* As a format's raise(). */
bool d2c_ctf_raise(const struct d2c_graph *stored, struct d2c_roots roots, struct d2c_graph *raised,
		   d2c_id *first_own, struct d2c_error *err);
