/*
 * Chooses the records of a base that one child might share. A build converts one module at a time,
 * and reading all of its kernel would be most of each run.
 *
 * - Every type that the child can share is chosen, and every definition of a name that it has.
 * - So are their parts, as far as the child has the names: subtraction compares them.
 * - The choice is a small part of a kernel, but not the least: a hash may let a record through.
 * - The base's edges and names are not trusted, and not checked.
 */
#pragma once

#include "btf/string_map.h"
#include "btf/view.h"
#include "graph/graph.h"

/* What can be found out without a child. By id, so that choosing reads few of the records. */
struct d2c_btf_survey {
	struct d2c_btf_string_index strings;
	uint32_t *names; /* the offset of its name or, if it has none, of its last item's */
	uint32_t *edges; /* its `ref`; d2c_btf_end() for any past the end */
};

/* For a view that is not split. False without memory; free the survey even then. */
bool d2c_btf_survey(struct d2c_btf_survey *survey, const struct d2c_btf_view *base);
/* Accepts a zeroed one. */
void d2c_btf_survey_free(struct d2c_btf_survey *survey);

/*
 * `strings` and `shared` are the survey's, looked up in the pool of the child, which is lowered and
 * has no parent. Gives the ids in ascending order, and then 0, for free(). NULL without memory.
 */
uint32_t *d2c_btf_choose(const struct d2c_btf_view *base, const struct d2c_btf_survey *survey,
			 const struct d2c_btf_string_map *strings,
			 const struct d2c_btf_strings *shared, const struct d2c_graph *child);
