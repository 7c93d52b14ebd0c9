/* What d2c_diff() compares, and what it passes over. */
#pragma once

#include "converter/load/formats.h"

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
