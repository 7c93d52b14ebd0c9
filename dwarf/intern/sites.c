/*
 * Each inlined function stands in the tree as a copy of its origin without code, and so is defined
 * as any function is. Its `address` carries its number through that.
 */
#include "dwarf/intern/sites.h"

#include "dwarf/intern/definitions.h"

#include <stdlib.h>

/* Stays zeroed if its origin lies in a unit of a language that is left out. */
struct callee {
	bool is_defined;
	uint32_t definition;
	struct d2c_parameters parameters;
};

static bool add_instance(struct d2c_tree *tree, d2c_handle origin, uint32_t number)
{
	const struct d2c_declaration copy = { D2C_DECLARES_FUNCTION | D2C_DECLARED_CONCRETE,
					      .offset = UINT32_MAX, .origin = origin };
	const struct d2c_instance instance = { number, (uint32_t)tree->declarations.count,
					       D2C_INLINED };

	return D2C_PUSH(&tree->declarations, copy) && D2C_PUSH(&tree->instances, instance);
}

bool d2c_add_inlined_instances(struct d2c_tree *tree)
{
	struct d2c_map numbers = { 0 }; /* by origin, from 1 */
	bool ok = true;

	for (size_t i = 0; ok && i < tree->sites.count; i++) {
		struct d2c_site_entry *site = &tree->sites.at[i];
		uint32_t *number = d2c_map_slot(&numbers, site->origin);

		if (number && !*number) {
			*number = (uint32_t)numbers.entries.count;
			ok = add_instance(tree, site->origin, *number - 1);
		}
		ok = ok && number;
		site->callee = ok ? *number - 1 : 0;
	}
	d2c_map_free(&numbers);
	return ok;
}

/* Those of a site may be missing or out of order, so each is known by its origin. */
static uint32_t position_of(const struct d2c_tree *tree, d2c_handle origin,
			    const struct d2c_parameters *parameters)
{
	const struct d2c_foreign *foreign = d2c_tree_foreign(tree, origin);
	uint32_t offset = foreign ? foreign->there : origin;

	if ((foreign ? foreign->unit : tree->unit) != parameters->unit)
		return UINT32_MAX;
	for (uint32_t i = 0; i < parameters->count; i++)
		if ((uint32_t)parameters->at[i].value == offset)
			return i;
	return UINT32_MAX;
}

static bool append_sites(const struct d2c_tree *tree, const struct callee *callees,
			 struct d2c_definitions *out)
{
	size_t first = out->sites.count, end = out->arguments.count;

	if (!D2C_RESERVE(&out->sites, first + tree->sites.count))
		return false;
	for (size_t i = 0; i < tree->sites.count; i++) {
		const struct callee *callee = &callees[tree->sites.at[i].callee];

		out->sites.at[out->sites.count++] =
			(struct d2c_found_site){ tree->sites.at[i].address, callee->definition,
						 (uint32_t)end };
		end += callee->parameters.count;
	}
	if (end >= UINT32_MAX || !D2C_EXTEND(&out->arguments, end))
		return false;
	for (size_t i = tree->site_arguments.count; i-- > 0;) {
		const struct d2c_argument_entry *entry = &tree->site_arguments.at[i];
		const struct callee *callee = &callees[tree->sites.at[entry->site].callee];
		uint32_t position = position_of(tree, entry->origin, &callee->parameters);

		if (position != UINT32_MAX)
			out->arguments
				.at[out->sites.at[first + entry->site].first_argument + position] =
				entry->argument;
	}
	out->sites.count = first;
	for (size_t i = 0; i < tree->sites.count; i++)
		if (callees[tree->sites.at[i].callee].is_defined)
			out->sites.at[out->sites.count++] = out->sites.at[first + i];
	return true;
}

static size_t count_callees(const struct d2c_tree *tree)
{
	size_t count = 1;

	for (size_t i = 0; i < tree->sites.count; i++)
		count = D2C_MAX(count, (size_t)tree->sites.at[i].callee + 1);
	return count;
}

bool d2c_define_sites(struct d2c_reader *reader, struct d2c_tree *tree, uint32_t unit, size_t first,
		      struct d2c_definitions *out, struct d2c_error *err)
{
	size_t count = count_callees(tree);
	struct callee *callees = calloc(count, sizeof(*callees));
	bool ok = callees || d2c_fail_memory(err);

	for (size_t i = first; ok && i < out->inlined.count; i++) {
		struct d2c_definition *function = &out->inlined.at[i];
		struct callee *callee = &callees[function->address];
		size_t declaration = tree->declarations.count - count + function->address;

		callee->is_defined = true;
		callee->definition = (uint32_t)i;
		function->address = unit;
		ok = d2c_source_parameters(reader, tree, &tree->declarations.at[declaration],
					   &callee->parameters, err);
		if (callee->parameters.count > D2C_MAX_SITE_ARGUMENTS)
			callee->parameters.count = 0;
	}
	ok = ok && (append_sites(tree, callees, out) || d2c_fail_memory(err));
	free(callees);
	return ok;
}
