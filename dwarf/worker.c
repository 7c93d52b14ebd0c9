#include "dwarf/worker.h"

#include "dwarf/decode/imports.h"
#include "dwarf/decode/late_names.h"
#include "dwarf/intern/definitions.h"
#include "dwarf/intern/folded.h"
#include "dwarf/intern/sites.h"
#include "dwarf/intern/sizes.h"
#include "dwarf/split.h"
#include "dwarf/unit/codes.h"

#include <stdlib.h>

/* An instance whose origin is in another compile unit, as under LTO. */
struct foreign_instance {
	struct d2c_unit *origin_unit;
	uint32_t instance;
};

typedef D2C_ARRAY(struct foreign_instance) foreign_instance_list;

bool d2c_worker_start(struct d2c_worker *worker, const struct d2c_scan_context *context)
{
	worker->context = context;
	worker->hides_thread_locals = d2c_hides_thread_locals(context->main.object);
	worker->report = (struct d2c_scan_report){ 0 };
	d2c_reader_start(&worker->reader, context->options, &context->keys);
	d2c_name_cache_restart(&worker->names);
	return d2c_interner_start(&worker->interner, context->memo);
}

void d2c_worker_free(struct d2c_worker *worker)
{
	if (!worker)
		return;
	d2c_reader_free(&worker->reader);
	d2c_interner_free(&worker->interner);
	d2c_name_cache_free(&worker->names);
	d2c_tree_free(&worker->tree);
	d2c_tree_free(&worker->origin_scope);
	d2c_worker_results_free(&worker->results);
	free(worker);
}

/* A signature alone has too few names for their cache misses to overlap. */
static void pool_parameter_names(const struct d2c_keys *keys, struct d2c_tree *tree, size_t first)
{
	struct d2c_name_batch batch;

	batch.keys = keys;
	batch.count = 0;
	for (size_t i = first; i < tree->items.count; i++)
		d2c_pool_later(&batch, &tree->items.at[i].name);
	d2c_flush_names(&batch);
	for (size_t i = first; i < tree->items.count; i++)
		if (tree->items.at[i].name)
			tree->items.at[i].name |= D2C_KEY_POOLED;
}

/* Replaces the keys and handles of the definitions from `first` on by names and shapes. */
static void resolve_definitions(struct d2c_name_batch *batch, const struct d2c_tree *scope,
				uint32_t unit, d2c_definition_list *list, size_t first)
{
	for (size_t i = first; i < list->count; i++) {
		d2c_pool_later(batch, &list->at[i].name);
		d2c_pool_later(batch, &list->at[i].linkage_name);
	}
	d2c_flush_names(batch);
	for (size_t i = first; i < list->count; i++) {
		struct d2c_definition *definition = &list->at[i];

		if (!definition->name)
			definition->name = definition->linkage_name;
		if (definition->linkage_name == definition->name)
			definition->linkage_name = 0;
		definition->type = d2c_shape_at(scope, definition->type);
		definition->unit = unit;
	}
}

/* Interns a tree as one unit, with the definitions that were added since `mark`. */
static bool finish_scope(struct d2c_worker *worker, struct d2c_tree *scope,
			 struct d2c_results_mark mark, struct d2c_error *err)
{
	struct d2c_definitions *definitions = &worker->results.definitions;
	struct d2c_name_batch batch = { .keys = &worker->context->keys };
	uint32_t unit = (uint32_t)mark.units;

	if (!D2C_EXTEND(&worker->results.units, mark.units + 1) ||
	    !D2C_PUSH(&definitions->unit_names, scope->root.name))
		return d2c_fail_memory(err);
	if (!d2c_complete_names(&worker->reader, scope, err) ||
	    !d2c_import_types(&worker->reader, scope, err))
		return false;
	if (!d2c_settle_sizes(batch.keys, worker->context->main.object, scope))
		return d2c_fail_memory(err);
	if (worker->context->main.object->type == ET_REL &&
	    !d2c_pool_tree_names(&worker->names, batch.keys, scope))
		return d2c_fail_memory(err);
	if (!d2c_intern_tree(&worker->interner, scope, err))
		return false;
	if (!d2c_shape_set_store(&worker->interner.set, &worker->results.units.at[unit],
				 &worker->results.unit_memory))
		return d2c_fail_memory(err);
	d2c_pool_later(&batch, &definitions->unit_names.at[unit]);
	for (size_t i = mark.tags; i < definitions->tags.count; i++)
		d2c_pool_later(&batch, &definitions->tags.at[i].text);
	resolve_definitions(&batch, scope, unit, &definitions->functions, mark.functions);
	resolve_definitions(&batch, scope, unit, &definitions->variables, mark.variables);
	resolve_definitions(&batch, scope, unit, &definitions->inlined, mark.inlined);
	return true;
}

static int compare_foreign_instances(const void *left, const void *right)
{
	const struct foreign_instance *a = left, *b = right;
	uint64_t first = (uint64_t)d2c_unit_number(a->origin_unit) << 32 | a->instance;
	uint64_t second = (uint64_t)d2c_unit_number(b->origin_unit) << 32 | b->instance;

	return (first > second) - (first < second);
}

/* Defines the instances that have their origins in one unit, as a unit of their own. */
static bool define_in_origin_unit(struct d2c_worker *worker,
				  const struct foreign_instance *instances, size_t count,
				  struct d2c_error *err)
{
	const struct d2c_tree *origin =
		d2c_shared_tree(&worker->reader, instances->origin_unit, err);
	struct d2c_results_mark mark = d2c_results_mark(&worker->results);
	struct d2c_tree *tree = &worker->tree, *scope = &worker->origin_scope;

	if (!origin)
		return false;
	if (d2c_language_is_excluded(worker->context->options, origin->root.language))
		return true;
	if (!d2c_tree_start(scope, NULL))
		return d2c_fail_memory(err);
	scope->root.name = origin->root.name;
	scope->root.compiler = origin->root.compiler;
	for (size_t i = 0; i < count; i++)
		if (!d2c_define_instance(&worker->reader, tree,
					 &tree->instances.at[instances[i].instance], scope,
					 &worker->results.definitions, err))
			return false;
	return finish_scope(worker, scope, mark, err);
}

/* Defines the instances whose origins are in another unit, and takes them off the tree's list. */
static bool define_foreign_instances(struct d2c_worker *worker, foreign_instance_list *instances,
				     struct d2c_error *err)
{
	struct d2c_tree *tree = &worker->tree;
	size_t kept = 0, next = 0;

	for (uint32_t i = 0; i < tree->instances.count; i++) {
		struct foreign_instance foreign = { .instance = i };

		if (!d2c_foreign_origin_unit(&worker->reader, tree, &tree->instances.at[i],
					     &foreign.origin_unit, err))
			return false;
		if (foreign.origin_unit && !D2C_PUSH(instances, foreign))
			return d2c_fail_memory(err);
	}
	if (!instances->count)
		return true;
	qsort(instances->at, instances->count, sizeof(*instances->at), compare_foreign_instances);
	for (size_t first = 0; first < instances->count; first = next) {
		while (next < instances->count &&
		       instances->at[next].origin_unit == instances->at[first].origin_unit)
			next++;
		if (!define_in_origin_unit(worker, &instances->at[first], next - first, err))
			return false;
	}
	for (size_t i = 0; i < instances->count; i++)
		tree->instances.at[instances->at[i].instance].declaration = UINT32_MAX;
	for (size_t i = 0; i < tree->instances.count; i++)
		if (tree->instances.at[i].declaration != UINT32_MAX)
			tree->instances.at[kept++] = tree->instances.at[i];
	tree->instances.count = kept;
	return true;
}

static bool add_declared_functions(struct d2c_tree *tree)
{
	const uint32_t wanted = D2C_DECLARES_FUNCTION | D2C_DECLARED_PROTOTYPED | D2C_EXTERNAL;

	for (uint32_t i = 0; i < tree->declarations.count; i++)
		if ((tree->declarations.at[i].flags & wanted) == wanted &&
		    !D2C_PUSH(&tree->instances, (struct d2c_instance){ .declaration = i }))
			return false;
	return true;
}

/* Interns the unit that has just been read into the worker's tree. */
static bool finish_unit(struct d2c_worker *worker, struct d2c_error *err)
{
	struct d2c_tree *tree = &worker->tree;
	foreign_instance_list instances = { 0 };
	size_t first_inlined = worker->results.definitions.inlined.count, first_parameter;
	struct d2c_results_mark mark;
	bool ok;

	if (worker->reader.builder.excluded) {
		worker->report.excluded_units++;
		return true;
	}
	worker->report.units++;
	if ((worker->hides_thread_locals && !d2c_add_thread_local_instances(tree)) ||
	    !d2c_add_folded_instances(tree, &worker->context->keys, worker->context->options))
		return d2c_fail_memory(err);
	if (worker->context->options->declared_functions && !add_declared_functions(tree))
		return d2c_fail_memory(err);
	if (!d2c_add_inlined_instances(tree))
		return d2c_fail_memory(err);
	d2c_share_ahead(&worker->reader, tree);
	ok = !tree->foreign.count || define_foreign_instances(worker, &instances, err);
	free(instances.at);
	mark = d2c_results_mark(&worker->results);
	first_parameter = tree->items.count;
	for (size_t i = 0; ok && i < tree->instances.count; i++)
		ok = d2c_define_instance(&worker->reader, tree, &tree->instances.at[i], tree,
					 &worker->results.definitions, err);
	pool_parameter_names(&worker->context->keys, tree, first_parameter);
	if (ok && tree->sites.count)
		ok = d2c_define_sites(&worker->reader, tree, worker->sequence, first_inlined,
				      &worker->results.definitions, err);
	return ok && finish_scope(worker, tree, mark, err);
}

/* `skeleton` is NULL unless the unit is a split one. */
static bool read_unit(struct d2c_worker *worker, struct d2c_unit *unit,
		      const struct d2c_unit_root *skeleton, struct d2c_error *err)
{
	struct d2c_unit_root *root = &worker->tree.root;

	if (!d2c_tree_start(&worker->tree, unit))
		return d2c_fail_memory(err);
	if (skeleton) {
		root->addresses = skeleton->addresses;
		root->addr_base = skeleton->addr_base;
		root->split_ranges_base = skeleton->split_ranges_base;
		root->low_pc = skeleton->low_pc;
	}
	worker->report.dwarf_bytes += unit->size;
	return d2c_read_unit(&worker->reader, &worker->tree, err);
}

static bool scan_dwo_units(struct d2c_worker *worker, const struct d2c_dwarf_file *dwo,
			   const struct d2c_unit_root *skeleton, struct d2c_error *err)
{
	bool found = false;

	for (size_t i = 0; i < dwo->units.count; i++) {
		struct d2c_unit *unit = &dwo->units.at[i];
		bool is_types = unit->type == DW_UT_type;

		if (unit->type == DW_UT_split_compile && unit->signature != skeleton->dwo_id)
			continue;
		if (!read_unit(worker, unit, skeleton, err))
			return false;
		if (!is_types && worker->tree.root.dwo_id != skeleton->dwo_id)
			continue;
		found |= !is_types;
		if (!finish_unit(worker, err))
			return false;
	}
	return found || d2c_fail(err, "it is from another compilation; rebuild both");
}

static bool scan_dwo(struct d2c_worker *worker, const struct d2c_unit_root *skeleton,
		     struct d2c_error *err)
{
	const struct d2c_scan_context *context = worker->context;
	struct d2c_pending_name scratch[2];
	struct d2c_dwarf_file dwo = { 0 };
	bool ok;

	ok = d2c_open_dwo(context->main.object, context->options->root,
			  d2c_key_text(&context->keys, skeleton->directory, &scratch[0]),
			  d2c_key_text(&context->keys, skeleton->dwo_name, &scratch[1]), &dwo,
			  err) &&
	     (scan_dwo_units(worker, &dwo, skeleton, err) ||
	      d2c_fail_within(err, "%s", dwo.object->path));
	d2c_reader_forget(&worker->reader);
	d2c_free_shared_trees(&dwo);
	d2c_dwarf_file_close(&dwo);
	return ok;
}

static bool within_file_of(const struct d2c_unit *unit, struct d2c_error *err)
{
	return unit->file->role != D2C_DWARF_MAIN &&
	       d2c_fail_within(err, "%s", unit->file->object->path);
}

bool d2c_worker_scan(struct d2c_worker *worker, struct d2c_unit *unit, uint32_t sequence,
		     struct d2c_error *err)
{
	const struct d2c_dwarf_file *package = &worker->context->package;
	struct d2c_unit_root skeleton;

	worker->sequence = sequence;
	worker->interner.user.seen = (uint64_t)sequence << 32;
	if (!read_unit(worker, unit, NULL, err))
		return within_file_of(unit, err);
	skeleton = worker->tree.root;
	if (!skeleton.dwo_name || worker->reader.builder.excluded)
		return finish_unit(worker, err) || within_file_of(unit, err);
	unit = d2c_unit_by_signature(package, &package->split_units, skeleton.dwo_id);
	if (!unit)
		return scan_dwo(worker, &skeleton, err);
	return (read_unit(worker, unit, &skeleton, err) && finish_unit(worker, err)) ||
	       within_file_of(unit, err);
}
