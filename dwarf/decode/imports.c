#include "dwarf/decode/imports.h"

#include "dwarf/decode/late_names.h"

static void copy_node(struct d2c_tree *tree, const struct d2c_tree *from,
		      const struct d2c_node *original, d2c_handle here)
{
	struct d2c_type type = original->type;
	struct d2c_node *copy;

	tree->has_open_sizes |= from->has_open_sizes;
	type.ref = d2c_tree_import_handle(tree, from, type.ref);
	type.first_item = d2c_tree_import_items(tree, from, type.first_item, type.item_count);
	copy = d2c_tree_add_node(tree, here, &type);
	if (copy)
		copy->marks = original->marks & ~D2C_MARK_LATE_NAME;
}

bool d2c_import_types(struct d2c_reader *reader, struct d2c_tree *tree, struct d2c_error *err)
{
	/* Copying a type adds what it refers to at the end of the list. */
	for (size_t i = 0; i < tree->foreign.count && !tree->failed; i++) {
		struct d2c_foreign foreign = tree->foreign.at[i];
		const struct d2c_tree *from = d2c_shared_tree(reader, foreign.unit, err);
		struct d2c_node original;

		if (!from)
			return false;
		d2c_tree_copy_node(from, foreign.there, &original);
		if (original.marks & D2C_MARK_LATE_NAME &&
		    !d2c_whole_name(reader, from, foreign.there, &original.type.name, err))
			return false;
		if (original.type.kind)
			copy_node(tree, from, &original, foreign.here);
	}
	return !tree->failed || d2c_fail_memory(err);
}
