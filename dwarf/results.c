#include "dwarf/results.h"

#include <stdlib.h>
#include <string.h>

struct d2c_job_results {
	struct d2c_results_mark counts;
	const struct d2c_definition *functions, *variables, *inlined;
	const struct d2c_definition_tag *tags;
	const struct d2c_unit_shapes *units;
	const d2c_name *unit_names;
	const struct d2c_found_site *sites;
	const struct d2c_argument *arguments;
};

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

/* Empties a list, and gives a copy of its elements; NULL without memory. */
static const void *move_list(struct d2c_arena *memory, const void *at, size_t *count,
			     size_t element_size)
{
	void *copy = d2c_arena_alloc(memory, *count * element_size);

	if (copy && *count)
		memcpy(copy, at, *count * element_size);
	*count = 0;
	return copy;
}

#define MOVE_LIST(memory, list) move_list(memory, (list).at, &(list).count, sizeof(*(list).at))

const struct d2c_job_results *d2c_results_set_aside(struct d2c_worker_results *results)
{
	struct d2c_definitions *from = &results->definitions;
	struct d2c_arena *memory = &results->job_memory;
	struct d2c_job_results *job = d2c_arena_alloc(memory, sizeof(*job));

	if (!job)
		return NULL;
	job->counts = d2c_results_mark(results);
	job->functions = MOVE_LIST(memory, from->functions);
	job->variables = MOVE_LIST(memory, from->variables);
	job->inlined = MOVE_LIST(memory, from->inlined);
	job->tags = MOVE_LIST(memory, from->tags);
	job->units = MOVE_LIST(memory, results->units);
	job->unit_names = MOVE_LIST(memory, from->unit_names);
	job->sites = MOVE_LIST(memory, from->sites);
	job->arguments = MOVE_LIST(memory, from->arguments);
	if (!job->functions || !job->variables || !job->inlined || !job->tags || !job->units ||
	    !job->unit_names || !job->sites || !job->arguments)
		return NULL;
	return job;
}

void d2c_worker_results_free(struct d2c_worker_results *results)
{
	d2c_definitions_free(&results->definitions);
	d2c_arena_free(&results->unit_memory);
	d2c_arena_free(&results->job_memory);
	free(results->units.at);
}

void d2c_results_count(const struct d2c_job_results *job, struct d2c_results_mark *total)
{
	total->functions += job->counts.functions;
	total->variables += job->counts.variables;
	total->tags += job->counts.tags;
	total->units += job->counts.units;
	total->inlined += job->counts.inlined;
	total->sites += job->counts.sites;
	total->arguments += job->counts.arguments;
}

bool d2c_results_reserve(struct d2c_results_mark total, struct d2c_shapes *shapes,
			 struct d2c_definitions *definitions)
{
	return D2C_RESERVE(&definitions->functions, total.functions) &&
	       D2C_RESERVE(&definitions->variables, total.variables) &&
	       D2C_RESERVE(&definitions->inlined, total.inlined) &&
	       D2C_RESERVE(&definitions->sites, total.sites) && total.arguments < UINT32_MAX &&
	       D2C_RESERVE(&definitions->arguments, total.arguments) &&
	       D2C_RESERVE(&definitions->tags, total.tags) &&
	       D2C_RESERVE(&definitions->unit_names, total.units) &&
	       D2C_RESERVE(&shapes->units, total.units) && D2C_EXTEND(&shapes->first_seen, 1);
}

static void collect_definitions(d2c_definition_list *to, const struct d2c_definition *from,
				size_t count, uint32_t first_unit, uint32_t first_tag)
{
	for (size_t i = 0; i < count; i++) {
		struct d2c_definition *definition = &to->at[to->count++];

		*definition = from[i];
		definition->unit += first_unit;
		definition->first_tag += first_tag;
	}
}

/* Their functions are to follow. */
static void collect_sites(struct d2c_definitions *to, const struct d2c_job_results *job)
{
	for (size_t i = 0; i < job->counts.sites; i++) {
		struct d2c_found_site site = job->sites[i];

		site.function += (uint32_t)to->inlined.count;
		site.first_argument += (uint32_t)to->arguments.count;
		to->sites.at[to->sites.count++] = site;
	}
	for (size_t i = 0; i < job->counts.arguments; i++)
		to->arguments.at[to->arguments.count++] = job->arguments[i];
}

void d2c_results_collect(const struct d2c_job_results *job, struct d2c_shapes *shapes,
			 struct d2c_definitions *definitions)
{
	const struct d2c_results_mark *counts = &job->counts;
	uint32_t unit = (uint32_t)shapes->units.count, tag = (uint32_t)definitions->tags.count;

	collect_definitions(&definitions->functions, job->functions, counts->functions, unit, tag);
	collect_definitions(&definitions->variables, job->variables, counts->variables, unit, tag);
	collect_sites(definitions, job);
	collect_definitions(&definitions->inlined, job->inlined, counts->inlined, unit, tag);
	for (size_t i = 0; i < counts->tags; i++)
		definitions->tags.at[definitions->tags.count++] = job->tags[i];
	for (size_t i = 0; i < counts->units; i++) {
		definitions->unit_names.at[definitions->unit_names.count++] = job->unit_names[i];
		shapes->units.at[shapes->units.count++] = job->units[i];
	}
}
