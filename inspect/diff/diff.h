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
#include "graph/pattern.h"
#include "inspect/diff/changes.h"

/* A zeroed struct gives the defaults. */
struct d2c_diff_options {
	/*
	 * Unless NULL, only these subjects count, with the effects on them and with all that the
	 * functions and variables among them reach.
	 */
	const struct d2c_patterns *patterns;
	bool *is_matched; /* by pattern: set if it takes something */
	/* Each of these two adds records to the graphs; see symbols.h. */
	bool with_aliases;
	bool abi;	   /* compare the interfaces; see abi.h */
	size_t most_users; /* to list in a change's reach */
	/* How a container was written, where the other side is of another format. */
	struct d2c_format_options formats;
	bool ignore_type_tags, ignore_declaration_tags;
	bool compare_variable_offsets;
	unsigned threads; /* with more than one, the two files must share no name pool */
};

/* Appends to `changes`, which is zeroed at first and borrows nothing. Free it even on failure. */
bool d2c_diff(const struct d2c_types *first, const struct d2c_types *second,
	      const struct d2c_diff_options *options, struct d2c_changes *changes,
	      struct d2c_error *err);
