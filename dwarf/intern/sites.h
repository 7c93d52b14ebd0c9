/* Joining a tree's inline sites to the functions that were inlined. Both precede interning. */
#pragma once

#include "dwarf/decode/reader.h"

/* Adds an instance flagged D2C_INLINED for each function that has a site. False without memory. */
bool d2c_add_inlined_instances(struct d2c_tree *tree);
/*
 * Appends the sites and their arguments to `out`, whose inlined functions from `first` on are
 * those instances, defined. `unit` is a number that no other unit of the scan has.
 */
bool d2c_define_sites(struct d2c_reader *reader, struct d2c_tree *tree, uint32_t unit, size_t first,
		      struct d2c_definitions *out, struct d2c_error *err);
