#include "dedup/shape_units.h"

#include <stdlib.h>

/* A load reads every unit's set. So that the time stays linear, this one takes all that is left. */
#define LAST_LOAD 16

/* The wanted shapes in one word of a unit's set. */
struct find {
	uint64_t bits, apart_bits;
	uint32_t word, unit;
};

typedef D2C_ARRAY(struct find) find_list;

bool d2c_holdings_init(struct d2c_holdings *holdings, const struct d2c_shapes *shapes,
		       const struct d2c_id_map *new_ids, d2c_id end)
{
	*holdings = (struct d2c_holdings){ .shapes = shapes, .new_ids = new_ids, .end = end };
	holdings->of = calloc(end, sizeof(*holdings->of));
	return holdings->of != NULL;
}

void d2c_holdings_free(struct d2c_holdings *holdings)
{
	free(holdings->of);
	free(holdings->wanted.at);
	d2c_arena_free(&holdings->memory);
}

bool d2c_holdings_ask(struct d2c_holdings *holdings, d2c_id shape)
{
	if (holdings->of[shape].asked)
		return true;
	holdings->of[shape].asked = true;
	return D2C_PUSH(&holdings->wanted, shape);
}

static void set_bit(uint64_t *bits, d2c_id id)
{
	bits[id / 64] |= UINT64_C(1) << id % 64;
}

/* `wanted` is by the scan's ids, and `apart` is as long, and zero. */
static bool find_in_units(const struct d2c_shapes *shapes, const uint64_t *wanted, uint64_t *apart,
			  find_list *finds)
{
	for (uint32_t number = 0; number < shapes->units.count; number++) {
		struct d2c_unit_shapes unit = shapes->units.at[number];

		for (uint32_t i = 0; i < unit.apart_count; i++)
			set_bit(apart, unit.apart[i]);
		for (uint32_t i = 0; i < unit.word_count; i++) {
			uint32_t word = unit.words[i].index;
			uint64_t bits = unit.words[i].bits & wanted[word];

			if (bits &&
			    !D2C_PUSH(finds, (struct find){ bits, apart[word], word, number }))
				return false;
		}
		for (uint32_t i = 0; i < unit.apart_count; i++)
			apart[unit.apart[i] / 64] = 0;
	}
	return true;
}

static bool find_wanted(const struct d2c_holdings *holdings, find_list *finds)
{
	size_t words = holdings->new_ids->end / 64 + 1;
	uint64_t *bits = calloc(3 * words, sizeof(*bits));
	uint64_t *by_scan_id;
	bool ok;

	if (!bits)
		return false;
	by_scan_id = bits + words;
	for (size_t i = 0; i < holdings->wanted.count; i++)
		set_bit(bits, holdings->wanted.at[i]);
	for (d2c_id id = 1; id < holdings->new_ids->end; id++) {
		d2c_id shape = d2c_mapped(holdings->new_ids, id);

		if (bits[shape / 64] >> shape % 64 & 1)
			set_bit(by_scan_id, id);
	}
	ok = find_in_units(holdings->shapes, by_scan_id, bits + 2 * words, finds);
	free(bits);
	return ok;
}

static struct d2c_holding_list *list_for(struct d2c_holdings *holdings, const struct find *find,
					 unsigned bit)
{
	return &holdings->of[d2c_mapped(holdings->new_ids, find->word * 64 + bit)];
}

static bool make_room(struct d2c_holdings *holdings, const find_list *finds)
{
	for (size_t i = 0; i < finds->count; i++)
		for (uint64_t bits = finds->at[i].bits; bits; bits &= bits - 1)
			list_for(holdings, &finds->at[i], (unsigned)__builtin_ctzll(bits))->count++;
	for (size_t i = 0; i < holdings->wanted.count; i++) {
		struct d2c_holding_list *list = &holdings->of[holdings->wanted.at[i]];

		list->at = d2c_arena_alloc(&holdings->memory, list->count * sizeof(*list->at));
		list->count = 0;
		if (!list->at)
			return false;
	}
	return true;
}

static void record(struct d2c_holdings *holdings, const struct find *find)
{
	for (uint64_t bits = find->bits; bits; bits &= bits - 1) {
		unsigned bit = (unsigned)__builtin_ctzll(bits);
		struct d2c_holding_list *list = list_for(holdings, find, bit);
		struct d2c_holding holding = { .unit = find->unit,
					       .apart = find->apart_bits >> bit & 1 };

		/* A unit may hold several knots that have since become one. */
		if (list->count && list->at[list->count - 1].unit == holding.unit)
			list->at[list->count - 1].apart &= holding.apart;
		else
			list->at[list->count++] = holding;
	}
}

bool d2c_holdings_load(struct d2c_holdings *holdings)
{
	find_list finds = { 0 };
	bool ok = true;

	if (!holdings->wanted.count)
		return true;
	if (++holdings->loads == LAST_LOAD)
		for (d2c_id shape = 1; ok && shape < holdings->end; shape++)
			ok = d2c_holdings_ask(holdings, shape);
	ok = ok && find_wanted(holdings, &finds) && make_room(holdings, &finds);
	for (size_t i = 0; ok && i < finds.count; i++)
		record(holdings, &finds.at[i]);
	holdings->wanted.count = 0;
	free(finds.at);
	return ok;
}

struct d2c_holding *d2c_holding_in(const struct d2c_holdings *holdings, d2c_id shape, uint32_t unit)
{
	struct d2c_holding *at = holdings->of[shape].at;
	uint32_t count = holdings->of[shape].count;

	if (!count)
		return NULL;
	for (; count > 1; count -= count / 2)
		at += at[count / 2].unit <= unit ? count / 2 : 0;
	return at->unit == unit ? at : NULL;
}
