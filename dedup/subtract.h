/*
 * Taking from a graph every type that a parent already has. Both are in one format's terms.
 *
 * - The parent never changes, and need not be minimal: it may hold duplicates, and forwards beside
 *   their definitions.
 * - A forward on either side matches a definition of its name. A definition that the parent only
 *   declares stays in the child; a child's forward becomes the parent's only definition.
 * - D2C_FORMAT_FLAG makes no difference. Variables, sections and D2C_SIGNATURE prototypes always
 *   stay in the child.
 * - The child repeats no type of its own or of the parent, and keeps the order of the input. (Where
 *   dozens of structs differ only in what their members point to, some may be repeated.)
 */
#pragma once

#include "graph/graph.h"

/* Never written once made, so threads may share it. */
struct d2c_parent_index;

/* `parent` is complete, has no parent itself and outlives the index. The caller owns *index. */
bool d2c_parent_index_new(const struct d2c_graph *parent, struct d2c_parent_index **index,
			  struct d2c_error *err);
/* Accepts NULL. */
void d2c_parent_index_free(struct d2c_parent_index *index);

/*
 * `whole` is a minimal graph without a parent, whose name pool extends the parent's. Initialises
 * `child` with that pool, and rewrites `roots`, which are ids of `whole` or 0, to ids of the child
 * or its parent. The caller frees `child`, even on failure.
 */
bool d2c_subtract(const struct d2c_parent_index *index, const struct d2c_graph *whole,
		  struct d2c_graph *child, struct d2c_roots roots, struct d2c_error *err);
