#include "dwarf/decode/reader.h"

#include "dwarf/build/scopes.h"
#include "dwarf/unit/codes.h"
#include "support/os.h"

#include <stdlib.h>

enum {
	LEAST_RELEASED = 2 * 1024 * 1024,
};

void d2c_reader_start(struct d2c_reader *reader, const struct d2c_scan_options *options,
		      const struct d2c_keys *keys)
{
	reader->builder.options = options;
	reader->builder.keys = keys;
	reader->builder.placements_seen = 0;
	d2c_qualified_names_free(&reader->builder.names);
}

static void forget_recalled(struct d2c_recalled *recalled)
{
	d2c_map_free(&recalled->numbers);
	d2c_arena_free(&recalled->memory);
	recalled->list.count = 0;
}

void d2c_reader_free(struct d2c_reader *reader)
{
	d2c_reader_forget(reader);
	d2c_builder_free(&reader->builder);
	for (size_t role = 0; role < D2C_DWARF_ROLES; role++) {
		d2c_plans_free(&reader->native[role].plans);
		d2c_buffer_free(&reader->native[role].unit_copy);
	}
	d2c_tree_free(&reader->scratch);
	forget_recalled(&reader->recalled);
	d2c_tree_free(&reader->recalled.tree);
	free((void *)reader->recalled.list.at);
}

void d2c_reader_forget(struct d2c_reader *reader)
{
	for (size_t role = 0; role < D2C_DWARF_ROLES; role++) {
		d2c_plans_forget(&reader->native[role].plans);
		d2c_libdwarf_free(reader->libdwarf[role]);
		reader->libdwarf[role] = NULL;
	}
}

/* Reads the DIE at that offset of the started builder's unit, with its children. */
static bool decode_from(struct d2c_reader *reader, uint32_t offset)
{
	struct d2c_builder *builder = &reader->builder;
	struct d2c_native_reader *native = &reader->native[builder->tree->unit->file->role];

	if (builder->options->reader == D2C_READER_LIBDWARF)
		d2c_read_with_libdwarf(reader->libdwarf, builder, offset);
	else if (offset == builder->tree->unit->header_size)
		d2c_read_natively(native, builder);
	else
		d2c_read_entry_natively(native, builder, offset);
	return d2c_builder_finish(builder);
}

static bool decode(struct d2c_reader *reader, struct d2c_tree *tree, bool for_others,
		   struct d2c_error *err)
{
	d2c_builder_start(&reader->builder, tree, for_others, err);
	return decode_from(reader, tree->unit->header_size);
}

/* It goes back and forth among large and small units, so it keeps its memory. */
static bool start_scratch(struct d2c_tree *scratch, struct d2c_unit *unit)
{
	scratch->small_units = 0;
	return d2c_tree_start(scratch, unit);
}

/* Shared trees. */

/*
 * Whether the tree just read for its unit's own scan can serve others too. Tags cannot be recalled,
 * and in a unit without types the local variables, which that scan skips, decide `has_types`.
 */
static bool can_abridge(const struct d2c_builder *builder)
{
	return (builder->tree->nodes.count || builder->tree->items.count) &&
	       !builder->annotations.owned.count && !builder->annotations.referable.count;
}

/* The scan makes instances of some declarations that the builder did not. */
static bool may_get_instance(const struct d2c_builder *builder, uint32_t flags)
{
	return !(flags & D2C_DECLARES_FUNCTION) || flags >> D2C_DECLARED_INLINE_SHIFT ||
	       builder->options->declared_functions;
}

typedef D2C_ARRAY(struct d2c_item) item_list;

static bool keep_items(item_list *kept, const struct d2c_tree *tree, uint32_t *first,
		       uint32_t count)
{
	if (!D2C_RESERVE(kept, kept->count + count))
		return false;
	for (uint32_t i = 0; i < count; i++)
		kept->at[kept->count + i] = tree->items.at[*first + i];
	*first = (uint32_t)kept->count;
	kept->count += count;
	return true;
}

static bool abridge(const struct d2c_builder *builder, struct d2c_tree *tree)
{
	item_list items = { 0 };
	size_t next_instance = 0;
	uint32_t kept = 0;
	bool ok = true;

	for (size_t i = 0; ok && i < tree->nodes.count; i++)
		ok = keep_items(&items, tree, &tree->nodes.at[i].type.first_item,
				tree->nodes.at[i].type.item_count);
	for (size_t i = 0; ok && i < tree->declarations.count; i++) {
		struct d2c_declaration *declaration = &tree->declarations.at[i];

		if (next_instance < tree->instances.count &&
		    tree->instances.at[next_instance].declaration == i)
			tree->instances.at[next_instance++].declaration = kept;
		else if (!may_get_instance(builder, declaration->flags))
			continue;
		ok = keep_items(&items, tree, &declaration->first_item, declaration->item_count);
		tree->declarations.at[kept++] = *declaration;
	}
	for (size_t i = 0; i < items.count; i++)
		tree->items.at[i] = items.at[i];
	tree->items.count = items.count;
	tree->declarations.count = kept;
	tree->is_abridged = true;
	free(items.at);
	return ok;
}

/* What a unit's `shared_tree` points to, from when a thread first sets out to fill it. */
struct shared {
	struct d2c_tree tree;
	pthread_mutex_t filling;
	atomic_bool is_filled;
};

static void free_shared(struct shared *shared)
{
	if (!shared)
		return;
	d2c_tree_free(&shared->tree);
	pthread_mutex_destroy(&shared->filling);
	free(shared);
}

void d2c_free_shared_trees(struct d2c_dwarf_file *file)
{
	for (size_t i = 0; i < file->units.count; i++)
		free_shared((struct shared *)atomic_exchange(&file->units.at[i].shared_tree, NULL));
}

/* NULL without memory. */
static struct shared *shared_of(struct d2c_unit *unit)
{
	struct d2c_tree *earlier = atomic_load(&unit->shared_tree);
	struct shared *shared = earlier ? NULL : malloc(sizeof(*shared));

	if (!shared)
		return (struct shared *)earlier;
	*shared = (struct shared){ .filling = PTHREAD_MUTEX_INITIALIZER };
	atomic_store(&unit->wanted, true);
	if (atomic_compare_exchange_strong(&unit->shared_tree, &earlier, &shared->tree))
		return shared;
	free_shared(shared);
	return (struct shared *)earlier;
}

/* The caller holds the lock. */
static bool fill(struct shared *shared, const struct d2c_tree *tree, struct d2c_error *err)
{
	if (atomic_load(&shared->is_filled))
		return true;
	if (!d2c_tree_freeze(&shared->tree, tree)) {
		d2c_tree_free(&shared->tree);
		return d2c_fail_memory(err);
	}
	atomic_store(&shared->is_filled, true);
	return true;
}

/* The same. A fault in what only the unit's own scan needs is for that scan to report. */
static bool decode_and_fill(struct d2c_reader *reader, struct d2c_unit *unit, struct shared *shared,
			    struct d2c_error *err)
{
	struct d2c_tree *tree = &reader->scratch;
	struct d2c_error ignored;

	if (atomic_load(&shared->is_filled))
		return true;
	if (start_scratch(tree, unit) && decode(reader, tree, false, &ignored) &&
	    can_abridge(&reader->builder))
		return (abridge(&reader->builder, tree) || d2c_fail_memory(err)) &&
		       fill(shared, tree, err);
	return (start_scratch(tree, unit) || d2c_fail_memory(err)) &&
	       decode(reader, tree, true, err) && fill(shared, tree, err);
}

const struct d2c_tree *d2c_shared_tree(struct d2c_reader *reader, struct d2c_unit *unit,
				       struct d2c_error *err)
{
	struct shared *shared = shared_of(unit);
	bool ok = shared || d2c_fail_memory(err);

	if (ok && !atomic_load(&shared->is_filled)) {
		pthread_mutex_lock(&shared->filling);
		ok = decode_and_fill(reader, unit, shared, err);
		pthread_mutex_unlock(&shared->filling);
	}
	return ok ? &shared->tree : NULL;
}

/* A unit that fails here fails again when it is needed. */
void d2c_share_ahead(struct d2c_reader *reader, const struct d2c_tree *tree)
{
	struct d2c_error ignored;

	for (size_t i = 0; i < tree->foreign.count; i++) {
		struct d2c_unit *unit = tree->foreign.at[i].unit;

		if (!atomic_load(&unit->shared_tree) && !d2c_shared_tree(reader, unit, &ignored))
			return;
	}
}

/* The unit's own scan. */

/* A partial unit or a type unit is there to be referred to, so it is shared at once. */
static bool decode_for_scan(struct d2c_reader *reader, struct d2c_tree *tree, struct d2c_error *err)
{
	struct shared *shared;
	bool ok;

	if (!decode(reader, tree, false, err))
		return false;
	if (tree->root.tag == DW_TAG_compile_unit || tree->unit->streamed_bytes ||
	    !can_abridge(&reader->builder))
		return true;
	shared = shared_of(tree->unit);
	if (!shared || !abridge(&reader->builder, tree))
		return d2c_fail_memory(err);
	pthread_mutex_lock(&shared->filling);
	ok = fill(shared, tree, err);
	pthread_mutex_unlock(&shared->filling);
	return ok;
}

bool d2c_read_unit(struct d2c_reader *reader, struct d2c_tree *tree, struct d2c_error *err)
{
	struct d2c_unit *unit = tree->unit;
	/* A shared tree is read without what a skeleton says. */
	bool has_skeleton = tree->root.addresses != unit->file;
	const struct d2c_tree *shared = NULL;
	struct d2c_error ignored;
	bool ok;

	if (atomic_load(&unit->shared_tree) && !has_skeleton)
		shared = d2c_shared_tree(reader, unit, &ignored);
	forget_recalled(&reader->recalled);
	reader->builder.excluded = false;
	if (shared && shared->is_abridged)
		ok = d2c_tree_thaw(tree, shared) || d2c_fail_memory(err);
	else
		ok = decode_for_scan(reader, tree, err);
	/* Nothing reads it again, and no later piece would fill the hole that it leaves. */
	if (unit->streamed_bytes && unit->size >= LEAST_RELEASED)
		d2c_os_release_pages(unit->streamed_bytes, unit->size);
	for (size_t i = 0; i < tree->imported_units.count; i++)
		atomic_store(&tree->imported_units.at[i]->wanted, true);
	return ok;
}

/* Declarations that an abridged tree lacks. */

/* NULL without memory. */
static const struct d2c_declaration *keep_recalled(struct d2c_recalled *recalled,
						   const struct d2c_tree *from,
						   const struct d2c_declaration *original)
{
	struct d2c_declaration *copy = d2c_arena_alloc(&recalled->memory, sizeof(*copy));
	struct d2c_tree *tree = &recalled->tree;

	if (!copy)
		return NULL;
	*copy = *original;
	copy->type = d2c_tree_import_handle(tree, from, original->type);
	copy->origin = d2c_tree_import_handle(tree, from, original->origin);
	copy->first_item =
		d2c_tree_import_items(tree, from, original->first_item, original->item_count);
	copy->first_tag = 0;
	return tree->failed ? NULL : copy;
}

/* Lists what the DIE declares. An offset at which none can be read declares nothing. */
static bool recall(struct d2c_reader *reader, const struct d2c_tree *abridged, uint32_t offset)
{
	struct d2c_recalled *recalled = &reader->recalled;
	const struct d2c_declaration *original = NULL, *copy = NULL;
	struct d2c_tree *tree = &reader->scratch;
	struct d2c_error err;

	if ((!recalled->list.count && !d2c_tree_start(&recalled->tree, NULL)) ||
	    !start_scratch(tree, abridged->unit))
		return false;
	tree->root = abridged->root;
	d2c_builder_start(&reader->builder, tree, true, &err);
	/* The only variables that the tree lacks are those in functions. */
	reader->builder.open_functions = 1;
	if (decode_from(reader, offset))
		original = d2c_tree_declaration(tree, offset);
	else if (err.code == D2C_ERROR_NO_MEMORY)
		return false;
	if (original && !(copy = keep_recalled(recalled, tree, original)))
		return false;
	return D2C_PUSH(&recalled->list, copy);
}

bool d2c_find_declaration(struct d2c_reader *reader, const struct d2c_tree *tree, uint32_t offset,
			  struct d2c_link *found, struct d2c_error *err)
{
	struct d2c_recalled *recalled = &reader->recalled;
	const struct d2c_declaration *declaration;
	uint32_t *number;

	*found =
		(struct d2c_link){ tree, tree, offset ? d2c_tree_declaration(tree, offset) : NULL };
	if (found->declaration || !tree->is_abridged || offset <= tree->unit->header_size ||
	    offset >= tree->unit->size)
		return true;
	number = d2c_map_slot(&recalled->numbers,
			      (uint64_t)d2c_unit_number(tree->unit) << 32 | offset);
	if (!number || (!*number && !recall(reader, tree, offset)))
		return d2c_fail_memory(err);
	*number = *number ? *number : (uint32_t)recalled->list.count;
	declaration = recalled->list.at[*number - 1];
	/* A unit's own scan does not see the variables of functions. */
	if (declaration && (tree->first_indexed || declaration->flags & D2C_DECLARES_FUNCTION))
		*found = (struct d2c_link){ tree, &recalled->tree, declaration };
	return true;
}
