/*
 * Interning turns a tree's nodes into shapes, children before parents.
 *
 * Edges into named structs, unions and enums are cut at the name, which leaves no cycles in C.
 * A unit may define one name several times. Such definitions are nearly always copies, so all are
 * cut at first; if their shapes then differ, the unit is interned again with those set apart.
 */
#pragma once

#include "dwarf/intern/memo.h"

struct d2c_interner {
	struct d2c_memo_user user;
	struct d2c_shape_set set;
	d2c_node_list uncut;   /* named nodes that are not cut after all */
	d2c_node_list waiting; /* derived ones whose targets come later */
	D2C_ARRAY(struct d2c_named_definition) definitions;
	bool has_namesakes; /* some definition is not the first node of its name in the tree */
	d2c_id_list owners; /* then, by stub: the shape that owns the name */
	struct d2c_memo_record *last_found;
	uint8_t pointer_size;
	D2C_ARRAY(struct d2c_open_node) stack;
	struct d2c_tree *tree;
	struct d2c_error *err;
};

/* Readies a zeroed interner for a scan, or a used one for another. False without memory. */
bool d2c_interner_start(struct d2c_interner *interner, struct d2c_memo *memo);
void d2c_interner_free(struct d2c_interner *interner);

/* The tree has its imports. Afterwards its index gives shapes, and the caller stores the `set`. */
bool d2c_intern_tree(struct d2c_interner *interner, struct d2c_tree *tree, struct d2c_error *err);

/* The shape of a node that is not on demand, once the tree is interned. */
static inline d2c_id d2c_shape_at(const struct d2c_tree *tree, d2c_handle handle)
{
	return tree->index.at[handle] & ~D2C_INDEX_SHAPE;
}
