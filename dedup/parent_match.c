#include "dedup/parent_match.h"

#include "dedup/outline.h"

#include <stdlib.h>

bool d2c_parent_matches_init(struct d2c_parent_matches *matches, const struct d2c_graph *graph,
			     const struct d2c_classes *parent)
{
	*matches = (struct d2c_parent_matches){ .graph = graph, .parent = parent };
	matches->first_with = calloc(d2c_graph_end(graph), sizeof(*matches->first_with));
	matches->comparisons = calloc(d2c_graph_end(graph), sizeof(*matches->comparisons));
	return matches->first_with && matches->comparisons &&
	       D2C_RESERVE(&matches->list, graph->types.count) &&
	       D2C_RESERVE(&matches->dependents, graph->types.count + graph->items.count);
}

void d2c_parent_matches_free(struct d2c_parent_matches *matches)
{
	free(matches->list.at);
	free(matches->dependents.at);
	free(matches->first_with);
	free(matches->comparisons);
	d2c_map_free(&matches->others);
}

uint32_t d2c_parent_matches_add(struct d2c_parent_matches *matches, d2c_id own, d2c_id in_parent)
{
	uint32_t *number = &matches->first_with[own];

	if (*number && matches->list.at[*number - 1].in_parent != in_parent)
		number = d2c_map_slot(&matches->others, (uint64_t)own << 32 | in_parent);
	if (!number)
		return 0;
	if (!*number &&
	    D2C_PUSH(&matches->list, (struct d2c_parent_match){ own, in_parent, D2C_IDENTICAL, 0 }))
		*number = (uint32_t)matches->list.count;
	return *number;
}

static bool depend_on(struct d2c_parent_matches *matches, uint32_t number, d2c_id own,
		      d2c_id in_parent)
{
	uint32_t target =
		d2c_parent_matches_add(matches, own, d2c_mapped(&matches->parent->of, in_parent));
	uint32_t *last;

	if (!target)
		return false;
	last = &matches->list.at[target - 1].last_dependent;
	if (!D2C_PUSH(&matches->dependents, (struct d2c_dependent){ number, *last }))
		return false;
	*last = (uint32_t)matches->dependents.count;
	return true;
}

/* Judges a match by its own records, and adds the matches that it depends on. */
static bool examine(struct d2c_parent_matches *matches, uint32_t number)
{
	struct d2c_parent_match *match = &matches->list.at[number - 1];
	const struct d2c_graph *parent = matches->parent->graph;
	const struct d2c_type *a = d2c_graph_type(matches->graph, match->own);
	const struct d2c_type *b = d2c_graph_type(parent, match->in_parent);
	const struct d2c_item *a_items = d2c_graph_items(matches->graph, match->own);
	const struct d2c_item *b_items = d2c_graph_items(parent, match->in_parent);

	if (!d2c_outlines_equal(a, a_items, b, b_items, matches->parent->ignored_flags)) {
		bool declared = (a->kind == D2C_FORWARD || b->kind == D2C_FORWARD) && a->name &&
				d2c_declared_name(a) == d2c_declared_name(b);

		match->quality = declared ? D2C_COMPATIBLE : D2C_DIFFERENT;
		return true;
	}
	if (matches->comparisons[match->own] == D2C_MAX_COMPARISONS) {
		match->quality = D2C_DIFFERENT;
		return true;
	}
	matches->comparisons[match->own] += d2c_is_aggregate(a->kind);
	for (uint32_t edge = 0; edge <= a->item_count; edge++) {
		d2c_id own = d2c_edge(a, a_items, edge), in_parent = d2c_edge(b, b_items, edge);

		if ((own || in_parent) && !depend_on(matches, number, own, in_parent))
			return false;
	}
	return true;
}

/* Lowers every match that leads to one of this quality. `stack` has room for all matches. */
static void spread(struct d2c_parent_matches *matches, enum d2c_match_quality quality,
		   uint32_t *stack)
{
	struct d2c_parent_match *list = matches->list.at;
	size_t depth = 0;

	for (uint32_t i = 0; i < matches->list.count; i++)
		if (list[i].quality == quality)
			stack[depth++] = list[i].last_dependent;
	while (depth > 0) {
		for (uint32_t next = stack[--depth]; next;
		     next = matches->dependents.at[next - 1].previous) {
			struct d2c_parent_match *match =
				&list[matches->dependents.at[next - 1].match - 1];

			if (match->quality > quality) {
				match->quality = quality;
				stack[depth++] = match->last_dependent;
			}
		}
	}
}

bool d2c_parent_matches_compare(struct d2c_parent_matches *matches)
{
	uint32_t *stack;

	for (uint32_t number = 1; number <= matches->list.count; number++)
		if (!examine(matches, number))
			return false;
	stack = malloc((matches->list.count + 1) * sizeof(*stack));
	if (!stack)
		return false;
	spread(matches, D2C_DIFFERENT, stack);
	spread(matches, D2C_COMPATIBLE, stack);
	free(stack);
	return true;
}
