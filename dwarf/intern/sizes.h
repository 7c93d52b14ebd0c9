/* What some producers leave to be worked out from the size of another type. */
#pragma once

#include "dwarf/unit/tree.h"

/* The tree holds all that it imports, and is not yet interned. False without memory. */
bool d2c_settle_sizes(const struct d2c_keys *keys, const struct d2c_object *object,
		      struct d2c_tree *tree);
