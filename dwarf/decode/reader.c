#include "dwarf/decode/reader.h"

#include <stdlib.h>

void d2c_reader_start(struct d2c_reader *reader, const struct d2c_scan_options *options,
		      const struct d2c_keys *keys)
{
	reader->builder.options = options;
	reader->builder.keys = keys;
	reader->builder.placements_seen = 0;
}

void d2c_reader_free(struct d2c_reader *reader)
{
	d2c_reader_forget(reader);
	d2c_builder_free(&reader->builder);
	d2c_plans_free(&reader->native.plans);
	d2c_buffer_free(&reader->native.unit_copy);
}

void d2c_reader_forget(struct d2c_reader *reader)
{
	d2c_plans_forget(&reader->native.plans);
	for (size_t role = 0; role < D2C_DWARF_ROLES; role++) {
		d2c_libdwarf_free(reader->libdwarf[role]);
		reader->libdwarf[role] = NULL;
	}
}

bool d2c_read_unit(struct d2c_reader *reader, struct d2c_tree *tree, bool for_others,
		   struct d2c_error *err)
{
	d2c_builder_start(&reader->builder, tree, for_others, err);
	if (reader->builder.options->reader == D2C_READER_LIBDWARF)
		d2c_read_with_libdwarf(reader->libdwarf, &reader->builder);
	else
		d2c_read_natively(&reader->native, &reader->builder);
	return d2c_builder_finish(&reader->builder);
}

static void free_tree(struct d2c_tree *tree)
{
	if (tree)
		d2c_tree_free(tree);
	free(tree);
}

static void *shrink(void *elements, size_t *capacity, size_t count, size_t size)
{
	void *smaller = elements ? realloc(elements, (count + 1) * size) : NULL;

	if (!smaller)
		return elements;
	*capacity = count + 1;
	return smaller;
}

#define SHRINK(array) \
	((array).at = shrink((array).at, &(array).capacity, (array).count, sizeof(*(array).at)))

static struct d2c_tree *decode_for_others(struct d2c_reader *reader, struct d2c_unit *unit,
					  struct d2c_error *err)
{
	struct d2c_tree *tree = calloc(1, sizeof(*tree));

	if (!((tree && d2c_tree_start(tree, unit)) || d2c_fail_memory(err)) ||
	    !d2c_read_unit(reader, tree, true, err)) {
		free_tree(tree);
		return NULL;
	}
	/* There may be a hundred thousand of these, each with a reader's room to spare. */
	SHRINK(tree->nodes);
	for (size_t i = 0; i < D2C_NODE_CLASSES; i++)
		SHRINK(tree->classes[i]);
	SHRINK(tree->items);
	SHRINK(tree->declarations);
	d2c_map_free(&tree->foreign_handles);
	return tree;
}

const struct d2c_tree *d2c_shared_tree(struct d2c_reader *reader, struct d2c_unit *unit,
				       struct d2c_error *err)
{
	struct d2c_tree *tree = atomic_load(&unit->shared_tree);
	struct d2c_tree *earlier = NULL;

	if (tree)
		return tree;
	/* Two threads may both decode it; they get the same handles, and one copy is dropped. */
	tree = decode_for_others(reader, unit, err);
	if (!tree)
		return NULL;
	atomic_store(&unit->wanted, true);
	if (atomic_compare_exchange_strong(&unit->shared_tree, &earlier, tree))
		return tree;
	free_tree(tree);
	return earlier;
}

void d2c_free_shared_trees(struct d2c_dwarf_file *file)
{
	for (size_t i = 0; i < file->units.count; i++)
		free_tree(atomic_exchange(&file->units.at[i].shared_tree, NULL));
}
