/*
 * The order of a struct's members that makes it smallest, and keeps every alignment.
 *
 * - A flexible array, a marker of no size, a base class and a vtable pointer keep their positions,
 *   and no member passes them.
 * - The order is the best there is for up to 12 members between those, and else a good one.
 * - If nothing is gained, the order is the old one.
 */
#pragma once

#include "inspect/show/alignment.h"

#define D2C_GUESS_REMARK "an alignment is a guess, from a gap that nothing else explains"

struct d2c_placed_member {
	struct d2c_extent extent;
	uint64_t offset; /* in bits */
	uint32_t index;	 /* in the old order */
};

/* Initialise `alignments` and zero the rest. It serves one struct after another. */
struct d2c_reordering {
	struct d2c_alignments alignments;
	D2C_ARRAY(struct d2c_placed_member) members;
	uint64_t size;
	bool is_guessed;
};

bool d2c_reorder(struct d2c_reordering *reordering, d2c_id layout, struct d2c_error *err);
/*
 * Adds a copy of the record to the graph, with the layout behind it as it was just reordered, and
 * with an attribute for each alignment that its type does not give. The catalog lacks the copy.
 */
d2c_id d2c_add_reordered(const struct d2c_reordering *reordering, struct d2c_graph *graph,
			 d2c_id record);
void d2c_reordering_free(struct d2c_reordering *reordering);
