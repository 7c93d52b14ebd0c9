/*
 * What the symbol table adds to a file's records: its aliases, and its exports.
 *
 * - An alias has the type of the symbols at its address, if they agree on one.
 * - Both come as further records of the file's graph, and so survive d2c_normalise().
 */
#pragma once

#include "converter/load/types.h"
#include "object/exports.h"

/* Adds a record for each global alias that has none, unless the other file cannot say as much. */
bool d2c_add_aliases(const struct d2c_types *const types[2], struct d2c_error *err);

/* What a file offers to its users. */
struct d2c_interface {
	struct d2c_exports exports;
	d2c_id *types; /* by position among those; 0 where it is unknown */
};

/*
 * With `from_records`, the exports are the functions and variables that the graph calls global,
 * and have no symbols. A kernel's calls no function so; with `takes_static` all are exports then,
 * and else nothing is.
 * `interface` is zeroed; the caller frees it, even on failure.
 */
bool d2c_interface_read(const struct d2c_types *types, bool from_records, bool takes_static,
			struct d2c_interface *interface, struct d2c_error *err);
/* Makes its types those of a graph that was made from the file's since. */
void d2c_interface_follow(struct d2c_interface *interface, const struct d2c_graph *graph);
void d2c_interface_free(struct d2c_interface *interface);
