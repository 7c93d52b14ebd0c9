#include "dwarf/intern/folded.h"

#include "dwarf/unit/codes.h"
#include "support/threads.h"

static unsigned inlining_of(const struct d2c_declaration *function)
{
	return function->flags >> D2C_DECLARED_INLINE_SHIFT;
}

static uint64_t arity_bit(const struct d2c_declaration *function)
{
	return UINT64_C(1) << function->item_count % 64;
}

/* Marks the origins of the unit's code. Gives the arities of those that are declared inline. */
static uint64_t mark_origins(struct d2c_tree *tree)
{
	uint64_t arities = 0;

	for (size_t i = 0; i < tree->instances.count; i++) {
		d2c_handle handle = tree->declarations.at[tree->instances.at[i].declaration].origin;
		struct d2c_declaration *origin = handle ? d2c_tree_declaration(tree, handle) : NULL;

		if (!origin)
			continue;
		origin->flags |= D2C_DECLARED_WITH_CODE;
		if (inlining_of(origin) == DW_INL_declared_inlined)
			arities |= arity_bit(origin);
	}
	return arities;
}

/* Headers bring hundreds that are declared inline, so one of those needs a twin that is too. */
static bool is_candidate(const struct d2c_declaration *function, uint64_t twin_arities)
{
	bool is_folded = inlining_of(function) == DW_INL_declared_inlined
				 ? twin_arities & arity_bit(function)
				 : inlining_of(function) == DW_INL_inlined;

	return is_folded && !(function->flags & (D2C_EXTERNAL | D2C_DECLARED_WITH_CODE));
}

bool d2c_add_folded_instances(struct d2c_tree *tree, const struct d2c_keys *keys,
			      const struct d2c_scan_options *options)
{
	uint64_t twin_arities;

	if (!options->has_local_function || tree->root.compiler != D2C_BY_GCC ||
	    !d2c_language_is_c(tree->root.language))
		return true;
	twin_arities = mark_origins(tree);
	d2c_task_finish(options->side_task);
	for (uint32_t i = 0; i < tree->declarations.count; i++) {
		const struct d2c_declaration *function = &tree->declarations.at[i];
		struct d2c_pending_name scratch;

		if (is_candidate(function, twin_arities) &&
		    options->has_local_function(options->side_task->context,
						d2c_key_text(keys, function->name, &scratch)) &&
		    !D2C_PUSH(&tree->instances, (struct d2c_instance){ .declaration = i }))
			return false;
	}
	return true;
}
