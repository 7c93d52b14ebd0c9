#include "dedup/order.h"

#include "dedup/classes.h"

#include <stdlib.h>
#include <string.h>

enum {
	DIGIT_BITS = 11,
	DIGIT_MASK = (1 << DIGIT_BITS) - 1,
};

/* Two lists of the same length; a pass of the sort goes from one to the other. */
struct id_lists {
	d2c_id *ids, *spare;
	size_t count;
};

static bool list_held_shapes(const struct d2c_shapes *shapes, struct id_lists *lists)
{
	d2c_id end = d2c_graph_end(&shapes->graph);
	uint64_t *held = calloc(end / 64 + 1, sizeof(*held));

	if (!held)
		return false;
	for (size_t i = 0; i < shapes->units.count; i++) {
		struct d2c_unit_shapes unit = shapes->units.at[i];

		for (uint32_t w = 0; w < unit.word_count; w++)
			held[unit.words[w].index] |= unit.words[w].bits;
	}
	for (d2c_id id = 1; id < end; id++)
		if (held[id / 64] >> id % 64 & 1)
			lists->ids[lists->count++] = id;
	free(held);
	return true;
}

static void sort_by_digit(struct id_lists *lists, const uint64_t *keys, unsigned shift)
{
	uint32_t next[DIGIT_MASK + 2] = { 0 };
	d2c_id *from = lists->ids, *to = lists->spare;

	for (size_t i = 0; i < lists->count; i++)
		next[(keys[from[i]] >> shift & DIGIT_MASK) + 1]++;
	for (size_t digit = 1; digit <= DIGIT_MASK; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < lists->count; i++)
		to[next[keys[from[i]] >> shift & DIGIT_MASK]++] = from[i];
	lists->ids = to;
	lists->spare = from;
}

/* A radix sort that passes over the bits which no key has. */
static void sort_by_key(struct id_lists *lists, const uint64_t *keys)
{
	uint64_t unsorted = 0;

	for (size_t i = 0; i < lists->count; i++)
		unsorted |= keys[lists->ids[i]];
	while (unsorted) {
		unsigned shift = (unsigned)__builtin_ctzll(unsorted);

		sort_by_digit(lists, keys, shift);
		unsorted &= ~((uint64_t)DIGIT_MASK << shift);
	}
}

/* The items stay where they are, and change hands. */
static bool move_shapes(struct d2c_graph *from, const struct id_lists *lists, struct d2c_graph *to,
			struct d2c_id_map *new_ids)
{
	if (!d2c_graph_reserve(to, lists->count, 0))
		return false;
	memset(new_ids->to, 0, from->types.count * sizeof(*new_ids->to));
	for (size_t i = 0; i < lists->count; i++) {
		to->types.at[to->types.count++] = *d2c_graph_type(from, lists->ids[i]);
		d2c_id_map_set(new_ids, lists->ids[i], (d2c_id)i + 1);
	}
	to->items = from->items;
	from->items.at = NULL;
	d2c_graph_free(from);
	d2c_id_map_apply_to_edges(new_ids, to);
	return true;
}

/* Left apart, the copies of a knot would pass for clashing definitions, and block forwards. */
static bool merge_knots(struct d2c_graph *graph, struct d2c_id_map *new_ids)
{
	struct d2c_classes classes;
	bool ok = d2c_classes_init(&classes, graph) && d2c_merge_equal_types(&classes, graph);

	if (ok)
		d2c_id_map_apply(&classes.of, new_ids->to, new_ids->end - new_ids->first);
	d2c_classes_free(&classes);
	return ok;
}

bool d2c_order_shapes(struct d2c_shapes *shapes, struct d2c_graph *graph,
		      struct d2c_id_map *new_ids)
{
	d2c_id end = d2c_graph_end(&shapes->graph);
	struct id_lists lists = { malloc(end * sizeof(d2c_id)), malloc(end * sizeof(d2c_id)), 0 };
	bool ok = d2c_id_map_init(new_ids, 1, end) && lists.ids && lists.spare &&
		  list_held_shapes(shapes, &lists);

	if (ok) {
		sort_by_key(&lists, shapes->first_seen.at);
		ok = move_shapes(&shapes->graph, &lists, graph, new_ids);
	}
	free(lists.ids);
	free(lists.spare);
	return ok && (!shapes->has_knots || merge_knots(graph, new_ids));
}
