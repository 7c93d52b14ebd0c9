/*
 * From the neutral graph to the records that a CTF container holds, as illumos writes them.
 *
 * - Void is an integer named "void". Id 0 is left only for "..." and for a symbol without a type.
 * - Integers have the names that programmers use, and a bit-field has an integer of its own,
 *   "unsigned int:3", in place of a width.
 * - Tags, parameter names, functions, variables and sections are gone.
 * - A D2C_SIGNATURE prototype stays only if it is a root. It will get no id in the container.
 * - No record says whether it is marked as a root: that follows from the rest of it.
 * - What CTF cannot say keeps its size and place, and is reported.
 * - Types that differed may have become equal: minimise the result.
 */
#pragma once

#include "graph/graph.h"
#include "graph/losses.h"

/* As a format's lower(). `neutral` is complete and has no parent; it and its names are only read.
 */
bool d2c_ctf_lower(const struct d2c_graph *neutral, struct d2c_roots roots,
		   struct d2c_graph *lowered, struct d2c_losses *losses, struct d2c_error *err);
