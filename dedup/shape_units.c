#include "dedup/shape_units.h"

#include <stdlib.h>

/* A load reads every unit's set. So that the time stays linear, this one takes all that is left. */
#define LAST_LOAD 16
/* A search first tries so many occurrences after the last that was found. */
#define NEARBY 8

/* The wanted shapes in one word of a unit's set. */
struct hit {
	uint64_t bits, apart_bits;
	uint32_t word, unit;
};

typedef D2C_ARRAY(struct hit) hit_list;

bool d2c_shape_units_init(struct d2c_shape_units *index, const struct d2c_shapes *shapes,
			  const struct d2c_id_map *new_ids, d2c_id end)
{
	*index = (struct d2c_shape_units){ .shapes = shapes, .new_ids = new_ids, .end = end };
	index->of = calloc(end, sizeof(*index->of));
	return index->of != NULL;
}

void d2c_shape_units_free(struct d2c_shape_units *index)
{
	free(index->of);
	free(index->wanted.at);
	d2c_arena_free(&index->memory);
}

bool d2c_shape_units_ask(struct d2c_shape_units *index, d2c_id shape)
{
	if (index->of[shape].asked)
		return true;
	index->of[shape].asked = true;
	return D2C_PUSH(&index->wanted, shape);
}

static void set_bit(uint64_t *bits, d2c_id id)
{
	bits[id / 64] |= UINT64_C(1) << id % 64;
}

/* `wanted` is by the scan's ids, and `apart` is as long, and zero. */
static bool find_in_units(const struct d2c_shapes *shapes, const uint64_t *wanted, uint64_t *apart,
			  hit_list *hits)
{
	for (uint32_t number = 0; number < shapes->units.count; number++) {
		struct d2c_unit_shapes unit = shapes->units.at[number];

		for (uint32_t i = 0; i < unit.apart_count; i++)
			set_bit(apart, unit.apart[i]);
		for (uint32_t i = 0; i < unit.word_count; i++) {
			uint32_t word = unit.words[i].index;
			uint64_t bits = unit.words[i].bits & wanted[word];

			if (bits &&
			    !D2C_PUSH(hits, (struct hit){ bits, apart[word], word, number }))
				return false;
		}
		for (uint32_t i = 0; i < unit.apart_count; i++)
			apart[unit.apart[i] / 64] = 0;
	}
	return true;
}

static bool find_wanted(const struct d2c_shape_units *index, hit_list *hits)
{
	size_t words = index->new_ids->end / 64 + 1;
	uint64_t *bits = calloc(3 * words, sizeof(*bits));
	uint64_t *by_scan_id;
	bool ok;

	if (!bits)
		return false;
	by_scan_id = bits + words;
	for (size_t i = 0; i < index->wanted.count; i++)
		set_bit(bits, index->wanted.at[i]);
	for (d2c_id id = 1; id < index->new_ids->end; id++) {
		d2c_id shape = d2c_mapped(index->new_ids, id);

		if (bits[shape / 64] >> shape % 64 & 1)
			set_bit(by_scan_id, id);
	}
	ok = find_in_units(index->shapes, by_scan_id, bits + 2 * words, hits);
	free(bits);
	return ok;
}

static struct d2c_occurrence_list *list_for(struct d2c_shape_units *index, const struct hit *hit,
					    unsigned bit)
{
	return &index->of[d2c_mapped(index->new_ids, hit->word * 64 + bit)];
}

static bool make_room(struct d2c_shape_units *index, const hit_list *hits)
{
	for (size_t i = 0; i < hits->count; i++)
		for (uint64_t bits = hits->at[i].bits; bits; bits &= bits - 1)
			list_for(index, &hits->at[i], (unsigned)__builtin_ctzll(bits))->count++;
	for (size_t i = 0; i < index->wanted.count; i++) {
		struct d2c_occurrence_list *list = &index->of[index->wanted.at[i]];

		list->at = d2c_arena_alloc(&index->memory, list->count * sizeof(*list->at));
		list->count = 0;
		if (!list->at)
			return false;
	}
	return true;
}

static void add_occurrences(struct d2c_shape_units *index, const struct hit *hit)
{
	for (uint64_t bits = hit->bits; bits; bits &= bits - 1) {
		unsigned bit = (unsigned)__builtin_ctzll(bits);
		struct d2c_occurrence_list *list = list_for(index, hit, bit);
		struct d2c_occurrence occurrence = { .unit = hit->unit,
						     .apart = hit->apart_bits >> bit & 1 };

		/* A unit may hold several knots that have since become one. */
		if (list->count && list->at[list->count - 1].unit == occurrence.unit)
			list->at[list->count - 1].apart &= occurrence.apart;
		else
			list->at[list->count++] = occurrence;
	}
}

bool d2c_shape_units_load(struct d2c_shape_units *index)
{
	hit_list hits = { 0 };
	bool ok = true;

	if (!index->wanted.count)
		return true;
	if (++index->loads == LAST_LOAD)
		for (d2c_id shape = 1; ok && shape < index->end; shape++)
			ok = d2c_shape_units_ask(index, shape);
	ok = ok && find_wanted(index, &hits) && make_room(index, &hits);
	for (size_t i = 0; ok && i < hits.count; i++)
		add_occurrences(index, &hits.at[i]);
	index->wanted.count = 0;
	free(hits.at);
	return ok;
}

uint32_t d2c_search_occurrences(const struct d2c_occurrence_list *list, uint32_t unit)
{
	const struct d2c_occurrence *at = list->at;
	uint32_t count = list->count;

	if (at[list->last_found].unit <= unit) {
		at += list->last_found;
		count -= list->last_found;
		if (count > NEARBY && at[NEARBY].unit > unit)
			count = NEARBY;
	}
	for (; count > 1; count -= count / 2)
		at += at[count / 2].unit <= unit ? count / 2 : 0;
	return (uint32_t)(at - list->at);
}
