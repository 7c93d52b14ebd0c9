/*
 * From the neutral graph to the records of Sun's CTF or of GNU's.
 *
 * - Void is an integer named "void". Id 0 is left only for "..." and for a symbol without a type.
 * - Tags, parameter names, functions, variables and sections are gone.
 * - A D2C_SIGNATURE prototype stays only if it is a root.
 * - No record says whether it is marked as a root: that follows from the rest of it.
 * - What CTF cannot say keeps its size and place, and is reported.
 * - Types that differed may have become equal: minimise the result.
 */
#pragma once

#include "graph/graph.h"
#include "graph/losses.h"

enum d2c_ctf_dialect {
	/*
	 * As illumos writes it. Integers have the names that programmers use, and a bit-field has
	 * an integer of its own, "unsigned int:3". A signature keeps its flag, and will get no id.
	 */
	D2C_CTF_OF_SUN,
	/* As gcc does. Integers keep their names, a bit-field is a slice, a signature a type. */
	D2C_CTF_OF_GNU,
};

/* As a format's lower(). `neutral` is complete, has no parent, and is only read. */
bool d2c_ctf_lower(enum d2c_ctf_dialect dialect, const struct d2c_graph *neutral,
		   struct d2c_roots roots, struct d2c_graph *lowered, struct d2c_losses *losses,
		   struct d2c_error *err);
