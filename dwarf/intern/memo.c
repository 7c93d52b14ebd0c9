#include "dwarf/intern/memo.h"

#include "dwarf/intern/canonical.h"
#include "graph/record.h"
#include "support/threads.h"

#include <stdlib.h>

bool d2c_memo_start(struct d2c_memo *memo, const struct d2c_keys *keys, struct d2c_shape_set *set)
{
	memo->keys = keys;
	memo->set = set;
	memo->records.count = memo->notes.count = 0;
	d2c_table_clear(&memo->index);
	return D2C_EXTEND(&memo->records, d2c_memo_words(0)) && D2C_EXTEND(&memo->notes, 1) &&
	       d2c_shape_set_reserve(set, 0);
}

void d2c_memo_free(struct d2c_memo *memo)
{
	free(memo->records.at);
	d2c_table_free(&memo->index);
	free(memo->notes.at);
	free(memo->items.at);
	free(memo->names.at);
}

static d2c_id make_room_for(struct d2c_memo *memo, d2c_id shape)
{
	size_t wanted = ((size_t)shape | 1023) + 1;

	if (shape < memo->notes.count)
		return shape;
	return shape < D2C_INDEX_FOREIGN && d2c_shape_set_reserve(memo->set, (d2c_id)wanted) &&
			       D2C_EXTEND(&memo->notes, wanted)
		       ? shape
		       : 0;
}

/* All that can be done before the lock is taken. The record's own name comes last. */
static bool prepare(struct d2c_memo *memo, const struct d2c_memo_record *draft)
{
	size_t count = draft->type.item_count;

	if (!D2C_RESERVE(&memo->items, count + 1) || !D2C_RESERVE(&memo->names, count + 1))
		return false;
	for (size_t i = 0; i < count; i++) {
		memo->items.at[i] = draft->items[i];
		memo->items.at[i].type &= ~D2C_INDEX_SHAPE;
		memo->names.at[i].key = draft->items[i].name;
	}
	memo->names.at[count].key = draft->type.name;
	d2c_prepare_names(memo->keys, memo->names.at, count + 1);
	return true;
}

d2c_id d2c_memo_share(struct d2c_memo *memo, d2c_id knot, uint64_t seen)
{
	const struct d2c_memo_record *draft = d2c_memo_at(memo, memo->records.count);
	struct d2c_shapes *shapes = memo->keys->shapes;
	struct d2c_type type = draft->type;
	d2c_id shape;

	if (!prepare(memo, draft))
		return 0;
	type.ref &= ~D2C_INDEX_SHAPE;
	d2c_lock_briefly(&shapes->lock);
	d2c_pool_names(memo->keys, memo->names.at, (size_t)type.item_count + 1);
	for (uint32_t i = 0; i < type.item_count; i++)
		memo->items.at[i].name = memo->names.at[i].pooled;
	type.name = memo->names.at[type.item_count].pooled;
	d2c_make_canonical(&shapes->graph, &type, memo->items.at);
	shape = knot ? d2c_shapes_tie_knot(shapes, knot, &type, memo->items.at)
		     : d2c_shapes_intern(shapes, &type, memo->items.at, seen);
	pthread_mutex_unlock(&shapes->lock);
	return make_room_for(memo, shape);
}

static uint32_t keep_draft(struct d2c_memo *memo, uint32_t hash, uint64_t seen)
{
	size_t position = memo->records.count;
	struct d2c_memo_record *draft = d2c_memo_at(memo, position);

	draft->shape = d2c_memo_share(memo, 0, seen);
	draft->successor = 0;
	if (!draft->shape || position > UINT32_MAX ||
	    !d2c_table_add(&memo->index, hash, (uint32_t)position))
		return 0;
	memo->records.count += d2c_memo_words(draft->type.item_count);
	return (uint32_t)position;
}

uint32_t d2c_memo_find(struct d2c_memo *memo, uint64_t seen)
{
	const struct d2c_memo_record *draft = d2c_memo_at(memo, memo->records.count);
	uint32_t hash = d2c_record_hash(&draft->type, draft->items);
	struct d2c_probe probe = d2c_table_probe(&memo->index, hash);
	uint32_t position;

	while ((position = d2c_probe_next(&probe))) {
		const struct d2c_memo_record *held = d2c_memo_at(memo, position);

		if (d2c_records_equal(&draft->type, draft->items, &held->type, held->items))
			return position;
	}
	return keep_draft(memo, hash, seen);
}

d2c_id d2c_memo_open_knot(struct d2c_memo *memo, uint64_t seen)
{
	struct d2c_shapes *shapes = memo->keys->shapes;
	d2c_id knot;

	d2c_lock_briefly(&shapes->lock);
	knot = d2c_shapes_open_knot(shapes, seen);
	pthread_mutex_unlock(&shapes->lock);
	return make_room_for(memo, knot);
}
