#include "dedup/parent_match.h"

#include "dedup/outline.h"

#include <stdlib.h>

bool d2c_pairs_init(struct d2c_pairs *pairs, const struct d2c_graph *graph,
		    const struct d2c_classes *parent)
{
	*pairs = (struct d2c_pairs){ .graph = graph, .parent = parent };
	pairs->first_with = calloc(d2c_graph_end(graph), sizeof(*pairs->first_with));
	pairs->comparisons = calloc(d2c_graph_end(graph), sizeof(*pairs->comparisons));
	return pairs->first_with && pairs->comparisons &&
	       D2C_RESERVE(&pairs->list, graph->types.count) &&
	       D2C_RESERVE(&pairs->dependents, graph->types.count + graph->items.count);
}

void d2c_pairs_free(struct d2c_pairs *pairs)
{
	free(pairs->list.at);
	free(pairs->dependents.at);
	free(pairs->first_with);
	free(pairs->comparisons);
	d2c_map_free(&pairs->others);
}

uint32_t d2c_pairs_add(struct d2c_pairs *pairs, d2c_id own, d2c_id parents)
{
	uint32_t *number = &pairs->first_with[own];

	if (*number && pairs->list.at[*number - 1].parents != parents)
		number = d2c_map_slot(&pairs->others, (uint64_t)own << 32 | parents);
	if (!number)
		return 0;
	if (!*number && D2C_PUSH(&pairs->list, (struct d2c_pair){ own, parents, D2C_IDENTICAL, 0 }))
		*number = (uint32_t)pairs->list.count;
	return *number;
}

static bool depend_on(struct d2c_pairs *pairs, uint32_t number, d2c_id own, d2c_id parents)
{
	uint32_t target = d2c_pairs_add(pairs, own, d2c_mapped(&pairs->parent->of, parents));
	uint32_t *last;

	if (!target)
		return false;
	last = &pairs->list.at[target - 1].last_dependent;
	if (!D2C_PUSH(&pairs->dependents, (struct d2c_dependent){ number, *last }))
		return false;
	*last = (uint32_t)pairs->dependents.count;
	return true;
}

/* Judges a pair by its own records, and adds the pairs that it depends on. */
static bool examine(struct d2c_pairs *pairs, uint32_t number)
{
	struct d2c_pair *pair = &pairs->list.at[number - 1];
	const struct d2c_graph *parent = pairs->parent->graph;
	const struct d2c_type *a = d2c_graph_type(pairs->graph, pair->own);
	const struct d2c_type *b = d2c_graph_type(parent, pair->parents);
	const struct d2c_item *a_items = d2c_graph_items(pairs->graph, pair->own);
	const struct d2c_item *b_items = d2c_graph_items(parent, pair->parents);

	if (!d2c_outlines_equal(a, a_items, b, b_items, pairs->parent->ignored_flags)) {
		bool declared = (a->kind == D2C_FORWARD || b->kind == D2C_FORWARD) && a->name &&
				d2c_declared_name(a) == d2c_declared_name(b);

		pair->likeness = declared ? D2C_COMPATIBLE : D2C_DIFFERENT;
		return true;
	}
	if (pairs->comparisons[pair->own] == D2C_MAX_COMPARISONS) {
		pair->likeness = D2C_DIFFERENT;
		return true;
	}
	pairs->comparisons[pair->own] += d2c_is_aggregate(a->kind);
	for (uint32_t edge = 0; edge <= a->item_count; edge++) {
		d2c_id own = d2c_edge(a, a_items, edge), parents = d2c_edge(b, b_items, edge);

		if ((own || parents) && !depend_on(pairs, number, own, parents))
			return false;
	}
	return true;
}

/* Lowers every pair that leads to one of this likeness. `stack` has room for all pairs. */
static void spread(struct d2c_pairs *pairs, enum d2c_likeness likeness, uint32_t *stack)
{
	struct d2c_pair *list = pairs->list.at;
	size_t depth = 0;

	for (uint32_t i = 0; i < pairs->list.count; i++)
		if (list[i].likeness == likeness)
			stack[depth++] = list[i].last_dependent;
	while (depth > 0) {
		for (uint32_t next = stack[--depth]; next;
		     next = pairs->dependents.at[next - 1].previous) {
			struct d2c_pair *pair = &list[pairs->dependents.at[next - 1].pair - 1];

			if (pair->likeness > likeness) {
				pair->likeness = likeness;
				stack[depth++] = pair->last_dependent;
			}
		}
	}
}

bool d2c_pairs_compare(struct d2c_pairs *pairs)
{
	uint32_t *stack;

	for (uint32_t number = 1; number <= pairs->list.count; number++)
		if (!examine(pairs, number))
			return false;
	stack = malloc((pairs->list.count + 1) * sizeof(*stack));
	if (!stack)
		return false;
	spread(pairs, D2C_DIFFERENT, stack);
	spread(pairs, D2C_COMPATIBLE, stack);
	free(stack);
	return true;
}
