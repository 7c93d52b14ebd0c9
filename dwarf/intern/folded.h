/*
 * gcc describes a static function only as inlined if it also folds it into an equal one, though the
 * function keeps its symbol. To define every inlined function would slow the scan, so the symbols
 * are asked first.
 */
#pragma once

#include "dwarf/unit/options.h"
#include "dwarf/unit/tree.h"

/* Adds an instance for each function that may be such. False without memory. */
bool d2c_add_folded_instances(struct d2c_tree *tree, const struct d2c_keys *keys,
			      const struct d2c_scan_options *options);
