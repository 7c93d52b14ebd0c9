#include "graph/shapes.h"

#include "graph/record.h"

#include <stdlib.h>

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

static d2c_id append(struct d2c_shapes *shapes, const struct d2c_type *type,
		     const struct d2c_item *items, uint64_t seen)
{
	d2c_id id = d2c_graph_end(&shapes->graph);

	if (!D2C_RESERVE(&shapes->first_seen, (size_t)id + 1) ||
	    !d2c_graph_add(&shapes->graph, type, items))
		return 0;
	shapes->first_seen.at[0] = 0;
	shapes->first_seen.at[id] = seen;
	shapes->first_seen.count = (size_t)id + 1;
	return id;
}

d2c_id d2c_shapes_intern(struct d2c_shapes *shapes, const struct d2c_type *type,
			 const struct d2c_item *items, uint64_t seen)
{
	const struct d2c_graph *graph = &shapes->graph;
	struct d2c_probe probe;
	d2c_id id;

	if (!d2c_table_reserve(&shapes->index, (size_t)shapes->index.count + 1))
		return 0;
	probe = d2c_table_probe(&shapes->index, d2c_record_hash(type, items));
	while ((id = d2c_probe_next(&probe))) {
		if (d2c_records_equal(type, items, d2c_graph_type(graph, id),
				      d2c_graph_items(graph, id))) {
			shapes->first_seen.at[id] = D2C_MIN(shapes->first_seen.at[id], seen);
			return id;
		}
	}
	id = append(shapes, type, items, seen);
	if (id)
		d2c_table_insert(&shapes->index, &probe, id);
	return id;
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

	if (!d2c_graph_add(graph, type, items))
		return 0;
	graph->types.at[knot - graph->first] = graph->types.at[--graph->types.count];
	return knot;
}

bool d2c_shape_set_reserve(struct d2c_shape_set *set, d2c_id highest)
{
	size_t words = (size_t)highest / 64 + 1;

	return D2C_RESERVE(&set->used_words, words + 1) && D2C_EXTEND(&set->bits, words);
}

void d2c_shape_set_clear(struct d2c_shape_set *set)
{
	for (size_t i = 0; i < set->used_words.count; i++)
		set->bits.at[set->used_words.at[i]] = 0;
	set->used_words.count = 0;
	set->apart.count = 0;
}

static int compare_indexes(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

static void sort_used_words(struct d2c_shape_set *set)
{
	uint32_t *used = set->used_words.at;
	size_t count = 0;

	/* Reading the whole bitset beats sorting, unless the unit holds a tiny part of it. */
	if (set->bits.count / 64 > set->used_words.count) {
		qsort(used, set->used_words.count, sizeof(*used), compare_indexes);
		return;
	}
	for (size_t i = 0; i < set->bits.count; i++) {
		used[count] = (uint32_t)i;
		count += set->bits.at[i] != 0;
	}
}

bool d2c_shape_set_store(struct d2c_shape_set *set, struct d2c_unit_shapes *unit,
			 struct d2c_arena *memory)
{
	*unit = (struct d2c_unit_shapes){
		.words = d2c_arena_alloc(memory, set->used_words.count * sizeof(*unit->words)),
		.apart = d2c_arena_alloc(memory, set->apart.count * sizeof(*unit->apart)),
	};
	if (!unit->words || !unit->apart)
		return false;
	if (set->used_words.count)
		sort_used_words(set);
	for (size_t i = 0; i < set->used_words.count; i++) {
		uint32_t index = set->used_words.at[i];

		unit->words[i] = (struct d2c_shape_word){ set->bits.at[index], index };
	}
	for (size_t i = 0; i < set->apart.count; i++)
		unit->apart[i] = set->apart.at[i];
	unit->word_count = (uint32_t)set->used_words.count;
	unit->apart_count = (uint32_t)set->apart.count;
	d2c_shape_set_clear(set);
	return true;
}

void d2c_shape_set_free(struct d2c_shape_set *set)
{
	free(set->bits.at);
	free(set->used_words.at);
	free(set->apart.at);
	*set = (struct d2c_shape_set){ 0 };
}
