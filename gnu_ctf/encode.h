/*
 * From a lowered graph to the bytes of a dictionary.
 *
 * - Types are written in the graph's order. Of several with one name only one is a root, so that
 *   every libctf finds the same: the first integer or float, else the last definition.
 * - Functions and variables go into the indexed parts and into that of the variables, sorted by
 *   name. Nothing depends on the ELF symbols, so no later change to them can spoil it.
 */
#pragma once

#include "format/format.h"

struct d2c_gnu_encoding {
	bool big_endian;
	bool may_compress;
	bool flags_arrays;
	const char *parent_name; /* for a graph with a parent */
	const char *unit;	 /* may be NULL */
};

/*
 * `graph` comes from lower.h, by way of minimising and perhaps subtraction; its parent, if any,
 * from read.h. `out` is empty; the caller frees it, even on failure.
 */
bool d2c_gnu_encode(const struct d2c_graph *graph, const struct d2c_gnu_encoding *options,
		    struct d2c_encoded *out, struct d2c_error *err);
