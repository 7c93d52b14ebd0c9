/* The linker's output: finding the subjects in it by their markers, and giving it its table. */
#pragma once

#include "abi/symmeta/link/state.h"

/* Finds each subject in an output, whose table need have no entries. */
bool d2c_link_trace(struct d2c_link *link, struct d2c_meta_table *output, struct d2c_error *err);
/* Adds the entries of the subjects that were traced to the output's table. */
bool d2c_link_merge(const struct d2c_link *link, struct d2c_meta_table *output,
		    struct d2c_error *err);
/* Removes the markers from the output, and writes the merged table into it. */
bool d2c_link_finish(struct d2c_link *link, size_t *entries, struct d2c_error *err);
