/*
 * From a lowered graph to the bytes of a container.
 *
 * - Types are written in the graph's order; each string once and whole, in the order of first use.
 * - What does not fit the version is an error that names it. Nothing is cut.
 */
#pragma once

#include "ctf/wire.h"
#include "format/format.h"

struct d2c_ctf_encoding {
	unsigned version; /* 2, 3, or 0: 2 if all fits. A child must be given its parent's. */
	bool big_endian;
	bool compress;
	const char *label; /* NULL or "": none */
	/* For a graph with a parent: the base name of its file, and its last label or "". */
	const char *parent_name, *parent_label;
	/* The symbols, from d2c_list_slots(), and the type of each: an id of the graph or 0. */
	const struct d2c_slot *slots;
	const d2c_id *roots;
	size_t slot_count;
};

/*
 * `graph` comes from lower.h, by way of minimising and perhaps subtraction; its parent, if any,
 * from read.h. `out` is empty; the caller frees it, even on failure.
 */
bool d2c_ctf_encode(const struct d2c_graph *graph, const struct d2c_ctf_encoding *options,
		    struct d2c_encoded *out, struct d2c_error *err);
