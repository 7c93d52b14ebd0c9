/* From a node's record, which says what the DWARF says, to the graph's. */
#pragma once

#include "dwarf/unit/tree.h"

/*
 * The record's names are already pooled, and its edges are ids in `shapes`, which this locks
 * to add a name. Equal types from different compilers get equal records.
 */
void d2c_make_canonical(struct d2c_shapes *shapes, struct d2c_type *type, struct d2c_item *items);
