/*
 * References between units: dwz, type units and LTO.
 *
 * A unit that others refer to is decoded once and shared. Each unit then copies the types that it
 * reaches into its own tree, which makes it the whole translation unit that it once was: its
 * names mean what they meant there, and no other unit's definitions get mixed in.
 */
#pragma once

#include "dwarf/decode/reader.h"

/* Copies in every foreign type that the tree reaches. */
bool d2c_import_types(struct d2c_reader *reader, struct d2c_tree *tree, struct d2c_error *err);
