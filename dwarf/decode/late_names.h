/*
 * Names that a type's own DIE does not hold whole. clang leaves the name off the stub of a class
 * that has a type unit, and under -gsimple-template-names the arguments off an instance's name.
 *
 * - Such a name is put together once its unit is decoded, so decoding never waits for another unit.
 * - Arguments are spelled as clang does without that flag.
 */
#pragma once

#include "dwarf/decode/reader.h"

/* The whole name of a node, in any tree that is not yet interned. */
bool d2c_whole_name(struct d2c_reader *reader, const struct d2c_tree *tree, d2c_handle handle,
		    d2c_key *name, struct d2c_error *err);
/* Gives each of the tree's own nodes its whole name. Call before anything is imported. */
bool d2c_complete_names(struct d2c_reader *reader, struct d2c_tree *tree, struct d2c_error *err);
