#include "dwarf/results.h"

#include "dwarf/build/annotations.h"

#include <stdlib.h>

struct d2c_results_mark d2c_results_mark(const struct d2c_worker_results *results)
{
	const struct d2c_definitions *definitions = &results->definitions;

	return (struct d2c_results_mark){
		definitions->functions.count, definitions->variables.count,
		definitions->tags.count,      results->units.count,
		definitions->inlined.count,   definitions->sites.count,
		definitions->arguments.count
	};
}

void d2c_worker_results_free(struct d2c_worker_results *results)
{
	d2c_definitions_free(&results->definitions);
	d2c_arena_free(&results->unit_memory);
	free(results->units.at);
}

bool d2c_results_reserve(const struct d2c_worker_results *results, size_t count,
			 struct d2c_shapes *shapes, struct d2c_definitions *definitions)
{
	struct d2c_results_mark total = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct d2c_results_mark end = d2c_results_mark(&results[i]);

		total.functions += end.functions;
		total.variables += end.variables;
		total.tags += end.tags;
		total.units += end.units;
		total.inlined += end.inlined;
		total.sites += end.sites;
		total.arguments += end.arguments;
	}
	return D2C_RESERVE(&definitions->functions, total.functions) &&
	       D2C_RESERVE(&definitions->variables, total.variables) &&
	       D2C_RESERVE(&definitions->inlined, total.inlined) &&
	       D2C_RESERVE(&definitions->sites, total.sites) && total.arguments < UINT32_MAX &&
	       D2C_RESERVE(&definitions->arguments, total.arguments) &&
	       D2C_RESERVE(&definitions->tags, total.tags) &&
	       D2C_RESERVE(&definitions->unit_names, total.units) &&
	       D2C_RESERVE(&shapes->units, total.units) && D2C_EXTEND(&shapes->first_seen, 1);
}

static void collect_definitions(d2c_definition_list *to, const d2c_definition_list *from,
				size_t start, size_t end, uint32_t unit_shift, uint32_t tag_shift)
{
	for (size_t i = start; i < end; i++) {
		struct d2c_definition definition = from->at[i];

		definition.unit += unit_shift;
		definition.first_tag += tag_shift;
		to->at[to->count++] = definition;
	}
}

/* Their functions are to follow. */
static void collect_sites(struct d2c_definitions *to, const struct d2c_definitions *from,
			  struct d2c_results_mark start, struct d2c_results_mark end)
{
	for (size_t i = start.sites; i < end.sites; i++) {
		struct d2c_found_site site = from->sites.at[i];

		site.function += (uint32_t)(to->inlined.count - start.inlined);
		site.first_argument += (uint32_t)(to->arguments.count - start.arguments);
		to->sites.at[to->sites.count++] = site;
	}
	for (size_t i = start.arguments; i < end.arguments; i++)
		to->arguments.at[to->arguments.count++] = from->arguments.at[i];
}

void d2c_results_collect(const struct d2c_worker_results *results, struct d2c_results_mark start,
			 struct d2c_results_mark end, struct d2c_shapes *shapes,
			 struct d2c_definitions *definitions)
{
	const struct d2c_definitions *from = &results->definitions;
	uint32_t unit_shift = (uint32_t)(shapes->units.count - start.units);
	uint32_t tag_shift = (uint32_t)(definitions->tags.count - start.tags);

	collect_definitions(&definitions->functions, &from->functions, start.functions,
			    end.functions, unit_shift, tag_shift);
	collect_definitions(&definitions->variables, &from->variables, start.variables,
			    end.variables, unit_shift, tag_shift);
	collect_sites(definitions, from, start, end);
	collect_definitions(&definitions->inlined, &from->inlined, start.inlined, end.inlined,
			    unit_shift, tag_shift);
	for (size_t i = start.tags; i < end.tags; i++)
		definitions->tags.at[definitions->tags.count++] = from->tags.at[i];
	for (size_t i = start.units; i < end.units; i++) {
		definitions->unit_names.at[definitions->unit_names.count++] =
			from->unit_names.at[i];
		shapes->units.at[shapes->units.count++] = results->units.at[i];
	}
}
