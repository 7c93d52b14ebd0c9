/* Where functions are inlined, and where their arguments are at each site. */
#pragma once

#include "converter/load/types.h"
#include "inspect/catalog.h"

#include <stdio.h>

/* Whether the file has sites of its own. Those of a parent lie in other code. */
bool d2c_has_sites(const struct d2c_types *types);
/*
 * Prints the sites of the functions that the patterns take, or of all if there are none. A pattern
 * that takes no site is an error. Write errors stay in the stream.
 */
bool d2c_show_inlined(const struct d2c_types *types, const struct d2c_catalog *catalog,
		      char *const *patterns, size_t count, bool as_json, FILE *out,
		      struct d2c_error *err);
