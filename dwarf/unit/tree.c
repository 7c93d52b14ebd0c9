#include "dwarf/unit/tree.h"

#include "support/hash.h"

#include <stdlib.h>

enum {
	SPARE_HANDLES = 4096,
	/* A tree with room for so many handles is let go after so many units that needed little. */
	MANY_HANDLES = 512 * 1024,
	MOST_SMALL_UNITS = 16,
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

/* Else each thread would keep, to the end, the memory of the largest unit that it has met. */
static void shrink_if_oversized(struct d2c_tree *tree, size_t handles)
{
	if (tree->index.capacity < MANY_HANDLES || handles > tree->index.capacity / 4)
		tree->small_units = 0;
	else if (++tree->small_units > MOST_SMALL_UNITS)
		d2c_tree_free(tree);
}

bool d2c_tree_start(struct d2c_tree *tree, struct d2c_unit *unit)
{
	size_t handles = unit ? unit->size : 1;

	shrink_if_oversized(tree, handles);
	for (size_t i = 0; i < tree->nodes.count; i++)
		tree->index.at[tree->nodes.at[i].handle] = 0;
	for (size_t i = 0; i < tree->foreign.count; i++)
		tree->index.at[tree->foreign.at[i].here] = 0;
	for (size_t i = 0; i < D2C_NODE_CLASSES; i++)
		tree->classes[i].count = 0;
	d2c_table_clear(&tree->foreign_positions);
	d2c_map_free(&tree->late_name_numbers);
	tree->late_names.count = tree->arguments.count = tree->imported_units.count = 0;
	tree->has_open_sizes = tree->is_abridged = false;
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
	d2c_table_free(&tree->foreign_positions);
	free((void *)tree->imported_units.at);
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

static uint32_t hash_of_foreign(const struct d2c_unit *unit, d2c_handle there)
{
	return d2c_hash_finish(d2c_hash_step((uintptr_t)unit, there));
}

d2c_handle d2c_tree_refer(struct d2c_tree *tree, struct d2c_unit *unit, d2c_handle there)
{
	size_t position = tree->foreign.count;
	struct d2c_probe probe;
	d2c_handle handle;

	if (!there || unit == tree->unit)
		return there;
	if (!d2c_table_reserve(&tree->foreign_positions, position + 1))
		return fail(tree);
	probe = d2c_table_probe(&tree->foreign_positions, hash_of_foreign(unit, there));
	for (uint32_t known; (known = d2c_probe_next(&probe));) {
		const struct d2c_foreign *foreign = &tree->foreign.at[known - 1];

		if (foreign->unit == unit && foreign->there == there)
			return foreign->here;
	}
	handle = d2c_tree_new_handle(tree);
	if (!handle || position >= D2C_INDEX_FOREIGN ||
	    !D2C_PUSH(&tree->foreign, (struct d2c_foreign){ unit, there, handle }))
		return fail(tree);
	tree->index.at[handle] = D2C_INDEX_FOREIGN | (uint32_t)position;
	d2c_table_insert(&tree->foreign_positions, &probe, (uint32_t)position + 1);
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

/* Freezing and thawing. */

/* With no room to spare: there may be a hundred thousand frozen trees. */
static bool copy_array(void *pointer, size_t *capacity, const void *from, size_t count, size_t size)
{
	void *elements;

	memcpy((void *)&elements, pointer, sizeof(elements));
	if (count > *capacity) {
		elements = realloc(elements, count * size);
		if (!elements)
			return false;
		memcpy(pointer, (void *)&elements, sizeof(elements));
		*capacity = count;
	}
	if (count)
		memcpy(elements, from, count * size);
	return true;
}

#define COPY(to, from, array)                                            \
	(copy_array((void *)&(to)->array.at, &(to)->array.capacity,      \
		    (const void *)(from)->array.at, (from)->array.count, \
		    sizeof(*(to)->array.at)) &&                          \
	 ((to)->array.count = (from)->array.count, true))

/* Another thread may be setting a name's `whole`, which is therefore left out. */
static bool copy_late_names(struct d2c_tree *to, const struct d2c_tree *from)
{
	if (!D2C_EXTEND(&to->late_names, from->late_names.count))
		return false;
	for (uint32_t i = 0; i < from->late_names.count; i++) {
		memcpy(&to->late_names.at[i], &from->late_names.at[i],
		       offsetof(struct d2c_late_name, whole));
		if (!d2c_map_set(&to->late_name_numbers, from->late_names.at[i].node + 1, i + 1))
			return false;
	}
	return true;
}

static bool copy_all_but_indexes(struct d2c_tree *to, const struct d2c_tree *from)
{
	to->unit = from->unit;
	to->root = from->root;
	to->is_abridged = from->is_abridged;
	to->has_types = from->has_types;
	to->has_open_sizes = from->has_open_sizes;
	for (size_t i = 0; i < D2C_NODE_CLASSES; i++)
		if (!COPY(to, from, classes[i]))
			return false;
	return COPY(to, from, nodes) && COPY(to, from, items) && COPY(to, from, declarations) &&
	       COPY(to, from, instances) && COPY(to, from, tags) && COPY(to, from, arguments) &&
	       COPY(to, from, hosts) && COPY(to, from, sites) && COPY(to, from, site_arguments) &&
	       COPY(to, from, foreign) && COPY(to, from, imported_units) &&
	       copy_late_names(to, from);
}

static d2c_handle handle_of_entry(const struct d2c_tree *tree, uint32_t entry)
{
	return entry & D2C_INDEX_NODE ? tree->nodes.at[D2C_INDEX_NUMBER(entry)].handle
				      : tree->foreign.at[D2C_INDEX_NUMBER(entry)].here;
}

static size_t first_slot(const struct d2c_tree *frozen, d2c_handle handle)
{
	return (size_t)((uint64_t)d2c_hash_finish(handle) * frozen->index.count >> 32);
}

static size_t next_slot(const struct d2c_tree *frozen, size_t slot)
{
	return slot + 1 < frozen->index.count ? slot + 1 : 0;
}

uint32_t d2c_frozen_entry(const struct d2c_tree *frozen, d2c_handle handle)
{
	size_t slot = first_slot(frozen, handle);

	while (frozen->index.at[slot] && handle_of_entry(frozen, frozen->index.at[slot]) != handle)
		slot = next_slot(frozen, slot);
	return frozen->index.at[slot];
}

static void add_frozen_entry(struct d2c_tree *frozen, uint32_t entry)
{
	size_t slot = first_slot(frozen, handle_of_entry(frozen, entry));

	while (frozen->index.at[slot])
		slot = next_slot(frozen, slot);
	frozen->index.at[slot] = entry;
}

bool d2c_tree_freeze(struct d2c_tree *frozen, const struct d2c_tree *tree)
{
	if (!copy_all_but_indexes(frozen, tree) ||
	    !D2C_EXTEND(&frozen->index, 2 * (tree->nodes.count + tree->foreign.count) + 1))
		return false;
	frozen->frozen_handles = (uint32_t)tree->index.count;
	for (uint32_t i = 0; i < tree->nodes.count; i++)
		add_frozen_entry(frozen, D2C_INDEX_NODE | i);
	for (uint32_t i = 0; i < tree->foreign.count; i++)
		add_frozen_entry(frozen, D2C_INDEX_FOREIGN | i);
	return true;
}

bool d2c_tree_thaw(struct d2c_tree *tree, const struct d2c_tree *frozen)
{
	bool ok = true;

	while (ok && tree->index.count < frozen->frozen_handles)
		ok = d2c_tree_new_handle(tree);
	ok = ok && copy_all_but_indexes(tree, frozen);
	for (uint32_t i = 0; ok && i < tree->nodes.count; i++)
		tree->index.at[tree->nodes.at[i].handle] = D2C_INDEX_NODE | i;
	for (uint32_t i = 0; ok && i < tree->foreign.count; i++) {
		struct d2c_foreign foreign = tree->foreign.at[i];

		tree->index.at[foreign.here] = D2C_INDEX_FOREIGN | i;
		ok = d2c_table_add(&tree->foreign_positions,
				   hash_of_foreign(foreign.unit, foreign.there), i + 1);
	}
	return ok;
}
