/* Choosing records to inspect: by the patterns of graph/pattern.h, or by having a layout. */
#pragma once

#include "inspect/catalog.h"

/*
 * Appends what each pattern takes, in the order of ids, and nothing twice. A forward is left out
 * if its name is also defined, unless `with_forwards`. A pattern that takes nothing is an error,
 * which suggests near names. The caller frees found->at, even on failure.
 */
bool d2c_select(const struct d2c_catalog *catalog, char *const *patterns, size_t count,
		bool with_forwards, d2c_id_list *found, struct d2c_error *err);

/* The struct or union that a record is, or is a typedef or a variable of; else 0. */
d2c_id d2c_layout_behind(const struct d2c_catalog *catalog, d2c_id id);
/* Appends the file's own named structs and unions, and the typedefs of its anonymous ones. */
bool d2c_select_layouts(const struct d2c_catalog *catalog, d2c_id_list *found,
			struct d2c_error *err);
