/* Deciding what a plan does: which DIEs are skipped, and which get a short cut. */
#pragma once

#include "dwarf/decode/plans.h"

/* Where an abbreviation puts its fields. */
struct d2c_layout {
	uint64_t present; /* a bit for each field; only those have a place */
	struct d2c_field_place {
		uint64_t implicit;
		uint32_t at; /* among the fixed-size bytes */
		struct d2c_form form;
	} places[D2C_FIELD_ANNOTATION + 1];
	uint32_t fixed_size;
	bool is_fixed;	 /* every attribute has a fixed size */
	bool is_regular; /* likewise, but for a name that comes first, and these two: */
	bool has_trailing_leb;
	uint32_t ignored_leb_end; /* such as clang's alignment, which counts as one byte; or 0 */
	bool string_keys, can_gather;
};

/* The plan has its tag, `has_children` and steps, and is otherwise zeroed. */
void d2c_choose_action(struct d2c_plan *plan, const struct d2c_layout *layout);
