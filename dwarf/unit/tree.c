#include "dwarf/unit/tree.h"

#include <stdlib.h>

enum {
	SPARE_HANDLES = 4096,
};

/* The old one goes first, so that the new one can have its memory. */
static bool replace_index(struct d2c_tree *tree, size_t capacity)
{
	free(tree->index.at);
	tree->index.at = calloc(capacity, sizeof(*tree->index.at));
	tree->index.capacity = tree->index.at ? capacity : 0;
	return tree->index.at != NULL;
}

static bool grow_index(struct d2c_tree *tree)
{
	size_t count = tree->index.count;

	if (!D2C_EXTEND(&tree->index, 2 * count + 16))
		return false;
	tree->index.capacity = tree->index.count;
	tree->index.count = count;
	return true;
}

bool d2c_tree_start(struct d2c_tree *tree, struct d2c_unit *unit)
{
	size_t handles = unit ? unit->size : 1;

	for (size_t i = 0; i < tree->nodes.count; i++)
		tree->index.at[tree->nodes.at[i].handle] = 0;
	for (size_t i = 0; i < tree->foreign.count; i++)
		tree->index.at[tree->foreign.at[i].here] = 0;
	for (size_t i = 0; i < D2C_NODE_CLASSES; i++)
		tree->classes[i].count = 0;
	d2c_map_free(&tree->foreign_handles);
	d2c_map_free(&tree->late_name_numbers);
	tree->late_names.count = tree->arguments.count = 0;
	tree->has_open_sizes = false;
	tree->unit = unit;
	tree->root = (struct d2c_unit_root){ .addresses = unit ? unit->file : NULL };
	tree->nodes.count = tree->items.count = tree->declarations.count = 0;
	tree->instances.count = tree->tags.count = tree->foreign.count = tree->index.count = 0;
	tree->hosts.count = tree->sites.count = tree->site_arguments.count = 0;
	tree->failed = handles + handles / 16 >= tree->index.capacity &&
		       !replace_index(tree, handles + handles / 8 + (unit ? 16 : SPARE_HANDLES));
	if (tree->failed)
		return false;
	tree->index.count = handles;
	tree->index.at[0] = D2C_INDEX_SHAPE;
	return true;
}

void d2c_tree_free(struct d2c_tree *tree)
{
	free(tree->nodes.at);
	for (size_t i = 0; i < D2C_NODE_CLASSES; i++)
		free(tree->classes[i].at);
	free(tree->items.at);
	free(tree->declarations.at);
	free(tree->instances.at);
	free(tree->tags.at);
	free(tree->late_names.at);
	d2c_map_free(&tree->late_name_numbers);
	free(tree->arguments.at);
	free(tree->hosts.at);
	free(tree->sites.at);
	free(tree->site_arguments.at);
	free(tree->foreign.at);
	free(tree->index.at);
	d2c_map_free(&tree->foreign_handles);
	*tree = (struct d2c_tree){ 0 };
}

static d2c_handle fail(struct d2c_tree *tree)
{
	tree->failed = true;
	return 0;
}

d2c_handle d2c_tree_new_handle(struct d2c_tree *tree)
{
	if (tree->index.count >= UINT32_MAX ||
	    (tree->index.count == tree->index.capacity && !grow_index(tree)))
		return fail(tree);
	return (d2c_handle)tree->index.count++;
}

struct d2c_node *d2c_tree_add_node(struct d2c_tree *tree, d2c_handle handle,
				   const struct d2c_type *type)
{
	d2c_node_list *class = &tree->classes[d2c_class_of_node(type->kind, type->name)];
	struct d2c_node node = { .type = *type, .handle = handle };
	size_t position = tree->nodes.count;

	if (!handle || position >= D2C_INDEX_FOREIGN / 4 || !D2C_PUSH(&tree->nodes, node) ||
	    !D2C_PUSH(class, (uint32_t)position)) {
		fail(tree);
		return NULL;
	}
	tree->index.at[handle] = D2C_INDEX_NODE | (uint32_t)position;
	return &tree->nodes.at[position];
}

d2c_handle d2c_tree_synthesise(struct d2c_tree *tree, const struct d2c_type *type)
{
	d2c_handle handle = d2c_tree_new_handle(tree);

	return d2c_tree_add_node(tree, handle, type) ? handle : 0;
}

d2c_handle d2c_tree_refer(struct d2c_tree *tree, struct d2c_unit *unit, d2c_handle there)
{
	size_t position = tree->foreign.count;
	d2c_handle *here, handle;

	if (!there || unit == tree->unit)
		return there;
	here = d2c_map_slot(&tree->foreign_handles, (uint64_t)d2c_unit_number(unit) << 32 | there);
	if (!here || *here)
		return here ? *here : fail(tree);
	handle = d2c_tree_new_handle(tree);
	if (!handle || position >= D2C_INDEX_FOREIGN ||
	    !D2C_PUSH(&tree->foreign, (struct d2c_foreign){ unit, there, handle }))
		return fail(tree);
	tree->index.at[handle] = D2C_INDEX_FOREIGN | (uint32_t)position;
	*here = handle;
	return handle;
}

struct d2c_declaration *d2c_tree_declaration(const struct d2c_tree *tree, uint32_t offset)
{
	size_t low = 0, high = tree->declarations.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		struct d2c_declaration *declaration = &tree->declarations.at[middle];

		if (declaration->offset == offset)
			return declaration;
		if (declaration->offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}
