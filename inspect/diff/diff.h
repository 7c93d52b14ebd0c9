/*
 * What differs between the types of two files.
 *
 * - Things are matched by name, never by id, and compared only in what both formats can say.
 * - A change is reported where it was made. What merely follows from it, in the same type or in
 *   those that use it, is not a change of its own.
 * - If any layout differs, at least one change is reported.
 */
#pragma once

#include "converter/load/types.h"
#include "inspect/diff/changes.h"

/* A zeroed struct gives the defaults. */
struct d2c_diff_options {
	/* As for d2c_select(). With any, only these subjects count, and so do effects on them. */
	char *const *patterns;
	size_t pattern_count;
	/* How a container was written, where the other side is of another format. */
	struct d2c_format_options formats;
	bool ignore_type_tags, ignore_declaration_tags;
	bool compare_variable_offsets;
};

/* `changes` is zeroed; the caller frees it, even on failure. It borrows nothing. */
bool d2c_diff(const struct d2c_types *first, const struct d2c_types *second,
	      const struct d2c_diff_options *options, struct d2c_changes *changes,
	      struct d2c_error *err);
