#include "dwarf/unit/tree.h"

#include "support/hash.h"
#include "support/os.h"

#include <stdlib.h>

enum {
	SPARE_HANDLES = 4096,
	/* A tree with room for so many handles is let go after so many units that needed little. */
	MANY_HANDLES = 512 * 1024,
	MOST_SMALL_UNITS = 16,
	/* A unit this large is mostly code, so most pages of its index are never written. */
	SPARSE_HANDLES = 1536 * 1024,
	BLOCK_SIZE = 128,
	RECENT_RESTS = 256,
};

static bool is_sparse(const struct d2c_tree *tree)
{
	return tree->index.capacity >= SPARSE_HANDLES && !tree->first_indexed;
}

static uint32_t *new_index(size_t capacity)
{
	return capacity >= SPARSE_HANDLES ? d2c_os_map_zeros(capacity, sizeof(uint32_t))
					  : calloc(capacity, sizeof(uint32_t));
}

static void free_index(struct d2c_tree *tree)
{
	if (is_sparse(tree))
		d2c_os_unmap(tree->index.at, tree->index.capacity * sizeof(*tree->index.at));
	else
		free(tree->index.at);
}

/* The old one goes first, so that the new one can have its memory. */
static bool replace_index(struct d2c_tree *tree, size_t capacity)
{
	free_index(tree);
	tree->index.at = new_index(capacity);
	tree->index.capacity = tree->index.at ? capacity : 0;
	return tree->index.at != NULL;
}

static bool grow_index(struct d2c_tree *tree)
{
	size_t capacity = tree->index.count + tree->index.count / 2 + 16;
	uint32_t *grown = new_index(capacity);

	if (!grown)
		return false;
	for (size_t i = 0; i < tree->index.count; i++)
		if (tree->index.at[i])
			grown[i] = tree->index.at[i];
	free_index(tree);
	tree->index.at = grown;
	tree->index.capacity = capacity;
	return true;
}

#define RELEASE(array) d2c_os_release_pages((array).at, (array).capacity * sizeof(*(array).at))

/* A large unit's pages go back to the system, since few units will need as many. */
static void clear(struct d2c_tree *tree)
{
	if (is_sparse(tree) && tree->index.count >= SPARSE_HANDLES &&
	    tree->nodes.count > SPARE_HANDLES) {
		replace_index(tree, tree->index.capacity);
		RELEASE(tree->nodes);
		RELEASE(tree->items);
		RELEASE(tree->declarations);
		return;
	}
	for (size_t i = 0; i < tree->nodes.count; i++)
		tree->index.at[tree->nodes.at[i].handle] = 0;
	for (size_t i = 0; i < tree->foreign.count; i++)
		tree->index.at[tree->foreign.at[i].here] = 0;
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
	clear(tree);
	for (size_t i = 0; i < D2C_NODE_CLASSES; i++)
		tree->classes[i].count = 0;
	/* One DIE may be read after a whole unit, and must not pay for clearing its table. */
	if (tree->foreign.count && tree->foreign.count < tree->foreign_positions.limit / 16)
		d2c_table_free(&tree->foreign_positions);
	d2c_table_clear(&tree->foreign_positions);
	d2c_map_free(&tree->late_name_numbers);
	tree->late_names.count = tree->arguments.count = tree->imported_units.count = 0;
	tree->has_open_sizes = tree->is_abridged = false;
	tree->unit = unit;
	tree->root = (struct d2c_unit_root){ .addresses = unit ? unit->file : NULL };
	tree->nodes.count = tree->items.count = tree->declarations.count = 0;
	tree->instances.count = tree->tags.count = tree->foreign.count = tree->index.count = 0;
	tree->spellings.count = 0;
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
	free(tree->spellings.at);
	free(tree->hosts.at);
	free(tree->sites.at);
	free(tree->site_arguments.at);
	free(tree->foreign.at);
	free_index(tree);
	free(tree->packed.at);
	free(tree->block_starts.at);
	d2c_map_free(&tree->strays);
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

d2c_handle d2c_tree_import_handle(struct d2c_tree *tree, const struct d2c_tree *from,
				  d2c_handle there)
{
	const struct d2c_foreign *further;

	if (from == tree)
		return there;
	further = d2c_tree_foreign(from, there);
	return further ? d2c_tree_refer(tree, further->unit, further->there)
		       : d2c_tree_refer(tree, from->unit, there);
}

uint32_t d2c_tree_import_items(struct d2c_tree *tree, const struct d2c_tree *from, uint32_t first,
			       uint32_t count)
{
	size_t start = tree->items.count;

	if (start + count > UINT32_MAX || !D2C_RESERVE(&tree->items, start + count))
		return fail(tree);
	for (uint32_t i = 0; i < count; i++) {
		struct d2c_item item = from->items.at[first + i];

		item.type = d2c_tree_import_handle(tree, from, item.type);
		tree->items.at[tree->items.count++] = item;
	}
	return (uint32_t)start;
}

static int compare_with_spelling(const void *handle, const void *spelling)
{
	d2c_handle a = *(const d2c_handle *)handle;
	d2c_handle b = ((const struct d2c_spelling *)spelling)->handle;

	return (a > b) - (a < b);
}

struct d2c_spelling d2c_tree_spelling(const struct d2c_tree *tree, d2c_handle handle)
{
	const struct d2c_spelling *found =
		tree->spellings.count ? bsearch(&handle, tree->spellings.at, tree->spellings.count,
						sizeof(*found), compare_with_spelling)
				      : NULL;

	return found ? *found : (struct d2c_spelling){ 0 };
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
		void *larger = realloc(elements, count * size);

		if (!larger)
			return false;
		elements = larger;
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

static bool copy_all_but_nodes(struct d2c_tree *to, const struct d2c_tree *from)
{
	to->unit = from->unit;
	to->root = from->root;
	to->is_abridged = from->is_abridged;
	to->has_types = from->has_types;
	to->has_open_sizes = from->has_open_sizes;
	return COPY(to, from, items) && COPY(to, from, declarations) && COPY(to, from, instances) &&
	       COPY(to, from, tags) && COPY(to, from, arguments) && COPY(to, from, spellings) &&
	       COPY(to, from, hosts) && COPY(to, from, sites) && COPY(to, from, site_arguments) &&
	       COPY(to, from, foreign) && COPY(to, from, imported_units) &&
	       copy_late_names(to, from);
}

static inline void unpack_node(const struct d2c_tree *frozen, uint32_t position,
			       struct d2c_node *node)
{
	struct d2c_packed_node packed = frozen->packed.at[position];

	*node = frozen->nodes.at[packed.rest];
	node->handle = packed.handle;
	node->type.ref = packed.ref;
	node->type.name = packed.name;
	node->type.first_item = packed.first_item;
}

static uint32_t frozen_entry(const struct d2c_tree *frozen, d2c_handle handle)
{
	const uint32_t *start;

	if (handle >= frozen->first_indexed)
		return frozen->index.at[handle - frozen->first_indexed];
	start = &frozen->block_starts.at[handle / BLOCK_SIZE];
	for (uint32_t i = start[0]; i < start[1]; i++)
		if (frozen->packed.at[i].handle == handle)
			return D2C_INDEX_NODE | i;
	return d2c_map_get(&frozen->strays, handle);
}

uint32_t d2c_tree_copy_node(const struct d2c_tree *tree, d2c_handle handle, struct d2c_node *node)
{
	uint32_t entry = tree->first_indexed ? frozen_entry(tree, handle) : tree->index.at[handle];

	if (!(entry & D2C_INDEX_NODE))
		*node = (struct d2c_node){ 0 };
	else if (tree->first_indexed)
		unpack_node(tree, D2C_INDEX_NUMBER(entry), node);
	else
		*node = tree->nodes.at[D2C_INDEX_NUMBER(entry)];
	return D2C_INDEX_NUMBER(entry);
}

/* `recent` has positions from 1, by hash. UINT32_MAX without memory. */
static uint32_t add_rest(struct d2c_tree *frozen, uint32_t *recent, const struct d2c_node *node,
			 unsigned class)
{
	const struct d2c_type *type = &node->type;
	uint64_t hash =
		d2c_hash_step(0, type->kind ^ type->flags << 4 ^ node->marks << 20 ^
					 type->size << 25 ^ (uint64_t)type->item_count << 40);
	uint32_t *known = &recent[(hash >> 48) % RECENT_RESTS];
	struct d2c_node *rest = *known ? &frozen->nodes.at[*known - 1] : NULL;

	if (rest && rest->type.kind == type->kind && rest->type.flags == type->flags &&
	    rest->type.detail == type->detail && rest->type.size == type->size &&
	    rest->type.item_count == type->item_count && rest->marks == node->marks &&
	    rest->open_depth == class)
		return *known - 1;
	if (!D2C_PUSH(&frozen->nodes, *node))
		return UINT32_MAX;
	*known = (uint32_t)frozen->nodes.count;
	frozen->nodes.at[*known - 1].open_depth = class;
	return *known - 1;
}

static bool pack_nodes(struct d2c_tree *frozen, const struct d2c_tree *tree)
{
	uint32_t recent[RECENT_RESTS] = { 0 };

	if (!D2C_RESERVE(&frozen->packed, tree->nodes.count))
		return false;
	for (unsigned class = 0; class < D2C_NODE_CLASSES; class++) {
		for (size_t i = 0; i < tree->classes[class].count; i++) {
			uint32_t position = tree->classes[class].at[i];
			const struct d2c_node *node = &tree->nodes.at[position];
			uint32_t rest = add_rest(frozen, recent, node, class);

			if (rest == UINT32_MAX)
				return false;
			frozen->packed.at[position] =
				(struct d2c_packed_node){ node->handle, node->type.ref,
							  node->type.name, node->type.first_item,
							  rest };
		}
	}
	frozen->packed.count = tree->nodes.count;
	return true;
}

static bool index_blocks(struct d2c_tree *frozen)
{
	size_t blocks = frozen->first_indexed / BLOCK_SIZE + 2, next_block = 0;
	uint32_t end = 0;

	if (!D2C_EXTEND(&frozen->block_starts, blocks))
		return false;
	for (uint32_t i = 0; i < frozen->packed.count; i++) {
		d2c_handle handle = frozen->packed.at[i].handle;

		if (handle >= frozen->first_indexed)
			continue;
		if (handle / BLOCK_SIZE + 1 < next_block) {
			if (!d2c_map_set(&frozen->strays, handle, D2C_INDEX_NODE | i))
				return false;
			continue;
		}
		while (next_block <= handle / BLOCK_SIZE)
			frozen->block_starts.at[next_block++] = i;
		end = i + 1;
	}
	while (next_block < blocks)
		frozen->block_starts.at[next_block++] = end;
	return true;
}

bool d2c_tree_freeze(struct d2c_tree *frozen, const struct d2c_tree *tree)
{
	frozen->first_indexed = tree->unit->size;
	frozen->index.count = tree->index.count - frozen->first_indexed;
	return copy_array((void *)&frozen->index.at, &frozen->index.capacity,
			  tree->index.at + frozen->first_indexed, frozen->index.count,
			  sizeof(*tree->index.at)) &&
	       copy_all_but_nodes(frozen, tree) && pack_nodes(frozen, tree) && index_blocks(frozen);
}

static bool unpack_nodes(struct d2c_tree *tree, const struct d2c_tree *frozen)
{
	if (!D2C_RESERVE(&tree->nodes, frozen->packed.count))
		return false;
	for (uint32_t i = 0; i < frozen->packed.count; i++) {
		struct d2c_node *node = &tree->nodes.at[i];

		unpack_node(frozen, i, node);
		if (!D2C_PUSH(&tree->classes[node->open_depth], i))
			return false;
		node->open_depth = 0;
		tree->index.at[node->handle] = D2C_INDEX_NODE | i;
		tree->nodes.count++;
	}
	return true;
}

bool d2c_tree_thaw(struct d2c_tree *tree, const struct d2c_tree *frozen)
{
	bool ok = true;

	while (ok && tree->index.count < frozen->first_indexed + frozen->index.count)
		ok = d2c_tree_new_handle(tree);
	ok = ok && copy_all_but_nodes(tree, frozen) && unpack_nodes(tree, frozen);
	for (uint32_t i = 0; ok && i < tree->foreign.count; i++) {
		struct d2c_foreign foreign = tree->foreign.at[i];

		tree->index.at[foreign.here] = D2C_INDEX_FOREIGN | i;
		ok = d2c_table_add(&tree->foreign_positions,
				   hash_of_foreign(foreign.unit, foreign.there), i + 1);
	}
	return ok;
}
