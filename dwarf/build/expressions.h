/* Reducing a location expression to one of the few forms that an inline site can state. */
#pragma once

#include "dwarf/unit/tree.h"
#include "support/cursor.h"

/* Moves the cursor only if its next operation pushes a constant. */
bool d2c_take_constant(struct d2c_cursor *in, uint64_t *number);

/* What DW_AT_frame_base says, as a D2C_ARGUMENT_SUM. */
struct d2c_argument d2c_reduce_frame_base(struct d2c_cursor in);
/* The whole expression counts: if any of it has no place in the result, that is inexpressible. */
struct d2c_argument d2c_reduce_location(const struct d2c_tree *tree, struct d2c_argument frame_base,
					struct d2c_cursor in);
/* The rest of the cursor is the argument's own bytes. */
struct d2c_argument d2c_reduce_bytes(struct d2c_cursor in);
