#include "graph/shapes.h"

#include "graph/record.h"
#include "support/clock.h"
#include "support/threads.h"

#include <stdlib.h>
#include <string.h>

void d2c_shapes_init(struct d2c_shapes *shapes, struct d2c_names *names, unsigned pointer_size)
{
	*shapes = (struct d2c_shapes){ .lock = PTHREAD_MUTEX_INITIALIZER };
	d2c_graph_init(&shapes->graph, names, pointer_size);
}

void d2c_shapes_free(struct d2c_shapes *shapes)
{
	d2c_arena_free(&shapes->unit_memory);
	free(shapes->units.at);
	free(shapes->first_seen.at);
	d2c_table_free(&shapes->index);
	d2c_graph_free(&shapes->graph);
	d2c_shapes_init(shapes, shapes->graph.names, shapes->graph.pointer_size);
}

void d2c_shapes_reserve(struct d2c_shapes *shapes, size_t count)
{
	if (!d2c_graph_reserve(&shapes->graph, count, count * 5 / 2) ||
	    !D2C_RESERVE(&shapes->first_seen, count) ||
	    !d2c_table_reserve(&shapes->index, count / 8 * 7))
		shapes->graph.failed = true;
}

void d2c_shapes_forget_units(struct d2c_shapes *shapes)
{
	d2c_arena_free(&shapes->unit_memory);
	shapes->units.count = 0;
	shapes->locked_seconds = 0;
	if (shapes->first_seen.count)
		memset(shapes->first_seen.at + 1, UINT8_MAX,
		       (shapes->first_seen.count - 1) * sizeof(*shapes->first_seen.at));
}

size_t d2c_shapes_count_seen(const struct d2c_shapes *shapes)
{
	size_t count = 0;

	for (size_t id = 1; id < shapes->first_seen.count; id++)
		count += shapes->first_seen.at[id] != UINT64_MAX;
	return count;
}

void d2c_shapes_lock(struct d2c_shapes *shapes)
{
	if (!shapes->has_one_thread)
		d2c_lock_briefly(&shapes->lock);
	if (shapes->is_timed)
		shapes->locked_at = d2c_now();
}

void d2c_shapes_unlock(struct d2c_shapes *shapes)
{
	if (shapes->is_timed)
		d2c_lap(&shapes->locked_at, &shapes->locked_seconds);
	if (!shapes->has_one_thread)
		pthread_mutex_unlock(&shapes->lock);
}

void d2c_shapes_see(struct d2c_shapes *shapes, d2c_id id, uint64_t seen)
{
	if (seen < shapes->first_seen.at[id])
		D2C_PUBLISH(shapes->first_seen.at[id], seen);
}

/* Leaves the graph no reason to move what other threads may be reading. */
static d2c_id add_record(struct d2c_shapes *shapes, const struct d2c_type *type,
			 const struct d2c_item *items)
{
	struct d2c_graph *graph = &shapes->graph;

	if (D2C_RESERVE_PEEKED(&graph->types, graph->types.count + 1, shapes->outgrown) &&
	    D2C_RESERVE_PEEKED(&graph->items, graph->items.count + type->item_count,
			       shapes->outgrown))
		return d2c_graph_add(graph, type, items);
	graph->failed = true;
	return 0;
}

static d2c_id append(struct d2c_shapes *shapes, const struct d2c_type *type,
		     const struct d2c_item *items, uint64_t seen)
{
	d2c_id id = d2c_graph_end(&shapes->graph);

	if (!D2C_RESERVE_PEEKED(&shapes->first_seen, (size_t)id + 1, shapes->outgrown) ||
	    !add_record(shapes, type, items))
		return 0;
	shapes->first_seen.at[0] = 0;
	shapes->first_seen.at[id] = seen;
	shapes->first_seen.count = (size_t)id + 1;
	return id;
}

d2c_id d2c_shapes_intern(struct d2c_shapes *shapes, const struct d2c_type *type,
			 const struct d2c_item *items, uint64_t seen)
{
	return d2c_shapes_intern_hashed(shapes, type, items, d2c_record_hash(type, items), seen);
}

d2c_id d2c_shapes_find(const struct d2c_shapes *shapes, const struct d2c_type *type,
		       const struct d2c_item *items, uint32_t hash)
{
	struct d2c_probe probe = d2c_table_probe(&shapes->index, hash);
	d2c_id id;

	while ((id = d2c_probe_next(&probe))) {
		const struct d2c_type *held = d2c_shapes_type(shapes, id);
		const struct d2c_item *all_items = D2C_PEEK(shapes->graph.items.at);

		if (d2c_records_equal(type, items, held,
				      held->item_count ? all_items + held->first_item : items))
			break;
	}
	return id;
}

d2c_id d2c_shapes_intern_hashed(struct d2c_shapes *shapes, const struct d2c_type *type,
				const struct d2c_item *items, uint32_t hash, uint64_t seen)
{
	struct d2c_table *index = &shapes->index;
	d2c_id id = d2c_shapes_find(shapes, type, items, hash);

	if (id) {
		d2c_shapes_see(shapes, id, seen);
		return id;
	}
	if (!d2c_table_reserve_peeked(index, (size_t)index->count + 1, shapes->outgrown))
		return 0;
	id = append(shapes, type, items, seen);
	return id && d2c_table_add(index, hash, id) ? id : 0;
}

d2c_id d2c_shapes_open_knot(struct d2c_shapes *shapes, uint64_t seen)
{
	shapes->has_knots = true;
	return append(shapes, &(struct d2c_type){ .kind = D2C_VOID }, NULL, seen);
}

d2c_id d2c_shapes_tie_knot(struct d2c_shapes *shapes, d2c_id knot, const struct d2c_type *type,
			   const struct d2c_item *items)
{
	struct d2c_graph *graph = &shapes->graph;

	if (!add_record(shapes, type, items))
		return 0;
	graph->types.at[knot - graph->first] = graph->types.at[--graph->types.count];
	return knot;
}

bool d2c_shape_set_reserve(struct d2c_shape_set *set, d2c_id highest)
{
	size_t groups = (size_t)highest / 64 / D2C_WORDS_PER_GROUP + 1;
	size_t words = groups * D2C_WORDS_PER_GROUP;

	return D2C_RESERVE(&set->words, words) && D2C_EXTEND(&set->bits, words) &&
	       D2C_EXTEND(&set->used_groups, groups);
}

/* Moves the non-zero words from `bits` to `words`, and counts them. */
static size_t take_words(struct d2c_shape_set *set)
{
	struct d2c_shape_word *words = set->words.at;
	uint64_t *bits = set->bits.at;
	size_t count = 0;

	if (bits)
		bits[0] &= ~UINT64_C(1);
	for (uint32_t group = 0; group < set->used_groups.count; group++) {
		uint32_t first = group * D2C_WORDS_PER_GROUP;

		if (!set->used_groups.at[group])
			continue;
		set->used_groups.at[group] = false;
		for (uint32_t i = first; i < first + D2C_WORDS_PER_GROUP; i++) {
			words[count] = (struct d2c_shape_word){ bits[i], i };
			count += bits[i] != 0;
			bits[i] = 0;
		}
	}
	return count;
}

void d2c_shape_set_clear(struct d2c_shape_set *set)
{
	take_words(set);
	set->apart.count = 0;
}

bool d2c_shape_set_store(struct d2c_shape_set *set, struct d2c_unit_shapes *unit,
			 struct d2c_arena *memory)
{
	size_t count = take_words(set);

	*unit = (struct d2c_unit_shapes){
		.words = d2c_arena_alloc(memory, count * sizeof(*unit->words)),
		.apart = d2c_arena_alloc(memory, set->apart.count * sizeof(*unit->apart)),
	};
	if (!unit->words || !unit->apart)
		return false;
	for (size_t i = 0; i < count; i++)
		unit->words[i] = set->words.at[i];
	for (size_t i = 0; i < set->apart.count; i++)
		unit->apart[i] = set->apart.at[i];
	unit->word_count = (uint32_t)count;
	unit->apart_count = (uint32_t)set->apart.count;
	set->apart.count = 0;
	return true;
}

void d2c_shape_set_free(struct d2c_shape_set *set)
{
	free(set->bits.at);
	free(set->used_groups.at);
	free(set->words.at);
	free(set->apart.at);
	*set = (struct d2c_shape_set){ 0 };
}
