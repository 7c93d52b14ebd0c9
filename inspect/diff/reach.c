/*
 * In a kernel nearly everything leads to everything, so a search for each target would be slow.
 * One search carries a word of targets, a bit each, against the links until nothing changes.
 */
#include "inspect/diff/reach.h"

#include <stdlib.h>

enum {
	BATCH = 64
};

struct node {
	uint64_t targets;    /* that it leads to */
	uint32_t first_link; /* that leads here: its position plus 1, or 0 */
	bool is_queued;
};

struct search {
	const struct d2c_links *links;
	struct node *nodes;
	uint32_t *next_links; /* by link: the next to the same node */
	uint32_t *queue;      /* a ring */
	size_t head, tail;
	uint32_t *met, met_count;
};

static void spread(struct search *search, uint32_t number, uint64_t targets)
{
	struct node *node = &search->nodes[number];

	if (!(targets & ~node->targets))
		return;
	if (!node->targets)
		search->met[search->met_count++] = number;
	node->targets |= targets;
	if (!node->is_queued)
		search->queue[search->tail++ % search->links->node_count] = number;
	node->is_queued = true;
}

static int compare_numbers(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

/* Leaves the roots that were met first in `met`, in order, and gives how many they are. */
static uint32_t search_from(struct search *search, const uint32_t *targets, size_t count)
{
	uint32_t roots = 0;

	search->met_count = 0;
	for (size_t i = 0; i < count; i++)
		spread(search, targets[i], UINT64_C(1) << i);
	while (search->head < search->tail) {
		struct node *node =
			&search->nodes[search->queue[search->head++ % search->links->node_count]];

		node->is_queued = false;
		for (uint32_t at = node->first_link; at; at = search->next_links[at - 1])
			spread(search, search->links->list.at[at - 1].from, node->targets);
	}
	for (uint32_t i = 0; i < search->met_count; i++) {
		if (search->met[i] < search->links->roots.count)
			search->met[roots++] = search->met[i];
		else
			search->nodes[search->met[i]].targets = 0;
	}
	qsort(search->met, roots, sizeof(*search->met), compare_numbers);
	return roots;
}

static bool list_roots(const struct search *search, uint32_t roots, size_t bit, size_t most,
		       struct d2c_reach *reach, struct d2c_arena *arena)
{
	*reach = (struct d2c_reach){ 0 };
	for (uint32_t i = 0; i < roots; i++)
		reach->count += search->nodes[search->met[i]].targets >> bit & 1;
	most = D2C_MIN(most, reach->count);
	reach->names = (const char **)d2c_arena_alloc(arena, (most + 1) * sizeof(*reach->names));
	for (uint32_t i = 0; reach->names && reach->listed < most; i++)
		if (search->nodes[search->met[i]].targets >> bit & 1)
			reach->names[reach->listed++] = search->links->roots.at[search->met[i]];
	return reach->names != NULL;
}

bool d2c_find_reaches(const struct d2c_links *links, const uint32_t *targets, size_t count,
		      size_t most, struct d2c_reach *reaches, struct d2c_arena *arena)
{
	struct search search = {
		.links = links,
		.nodes = calloc(links->node_count + 1, sizeof(*search.nodes)),
		.next_links = calloc(links->list.count + 1, sizeof(*search.next_links)),
		.queue = calloc(links->node_count + 1, sizeof(*search.queue)),
		.met = calloc(links->node_count + 1, sizeof(*search.met)),
	};
	bool ok = search.nodes && search.next_links && search.queue && search.met;

	for (uint32_t i = 0; ok && i < links->list.count; i++) {
		search.next_links[i] = search.nodes[links->list.at[i].to].first_link;
		search.nodes[links->list.at[i].to].first_link = i + 1;
	}
	for (size_t first = 0; ok && first < count; first += BATCH) {
		size_t batch = D2C_MIN(count - first, BATCH);
		uint32_t roots = search_from(&search, targets + first, batch);

		for (size_t bit = 0; ok && bit < batch; bit++)
			ok = list_roots(&search, roots, bit, most, &reaches[first + bit], arena);
		for (uint32_t i = 0; i < roots; i++)
			search.nodes[search.met[i]].targets = 0;
	}
	free(search.nodes);
	free(search.next_links);
	free(search.queue);
	free(search.met);
	return ok;
}
