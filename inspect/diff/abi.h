/*
 * Whether the users of one file keep working with another.
 *
 * - Each export of the first is paired with the one that its users would be bound to, and their
 *   types are walked side by side. So types are paired by where they are used, never by name.
 * - If a layout that an export reaches differs, some change breaks, or something is left unseen.
 */
#pragma once

#include "inspect/diff/compare.h"

/* Adds to the changes, each with a verdict. The `named` types count as exports too. */
void d2c_compare_interfaces(struct d2c_comparison *c, const d2c_diff_pair_list *named,
			    struct d2c_changes *changes);
