#include "dwarf/memo.h"

#include "dwarf/canonical.h"
#include "graph/record.h"
#include "support/threads.h"

#include <stdlib.h>

void d2c_memo_free(struct d2c_memo *memo)
{
	free(memo->records.at);
	d2c_table_free(&memo->index);
	free(memo->notes.at);
	free(memo->items.at);
	free(memo->names.at);
}

static const struct d2c_item *items_of(const d2c_memo_record *record)
{
	return (const struct d2c_item *)(record + 1);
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

/* All that can be done before the lock is taken. */
static bool prepare(struct d2c_memo *memo, const d2c_memo_record *draft)
{
	size_t count = draft->item_count;

	if (!D2C_RESERVE(&memo->items, count + 1) || !D2C_RESERVE(&memo->names, count + 1))
		return false;
	for (size_t i = 0; i < count; i++) {
		memo->items.at[i] = items_of(draft)[i];
		memo->items.at[i].type &= ~D2C_INDEX_SHAPE;
		d2c_prepare_name(memo->keys, memo->items.at[i].name, &memo->names.at[i]);
	}
	d2c_prepare_name(memo->keys, draft->name, &memo->names.at[count]);
	return true;
}

static d2c_id share(struct d2c_memo *memo, const d2c_memo_record *draft, d2c_id knot, uint64_t seen)
{
	struct d2c_shapes *shapes = memo->keys->shapes;
	struct d2c_type type = *draft;
	d2c_id shape;

	if (!prepare(memo, draft))
		return 0;
	type.ref &= ~D2C_INDEX_SHAPE;
	d2c_lock_briefly(&shapes->lock);
	for (uint32_t i = 0; i < type.item_count; i++)
		memo->items.at[i].name = d2c_pool_name(memo->keys, &memo->names.at[i]);
	type.name = d2c_pool_name(memo->keys, &memo->names.at[type.item_count]);
	d2c_make_canonical(&shapes->graph, &type, memo->items.at);
	shape = knot ? d2c_shapes_tie_knot(shapes, knot, &type, memo->items.at)
		     : d2c_shapes_intern(shapes, &type, memo->items.at, seen);
	pthread_mutex_unlock(&shapes->lock);
	return make_room_for(memo, shape);
}

static uint32_t keep_draft(struct d2c_memo *memo, uint32_t hash, uint64_t seen)
{
	size_t position = memo->records.count;
	d2c_memo_record *draft = (d2c_memo_record *)(memo->records.at + position);

	draft->first_item = share(memo, draft, 0, seen);
	if (!draft->first_item || position > UINT32_MAX ||
	    !d2c_table_add(&memo->index, hash, (uint32_t)position))
		return 0;
	memo->records.count = (size_t)((const uint64_t *)(items_of(draft) + draft->item_count) -
				       memo->records.at);
	return (uint32_t)position;
}

uint32_t d2c_memo_find(struct d2c_memo *memo, uint64_t seen)
{
	const d2c_memo_record *draft = d2c_memo_at(memo, (uint32_t)memo->records.count);
	uint32_t hash = d2c_record_hash(draft, items_of(draft));
	struct d2c_probe probe = d2c_table_probe(&memo->index, hash);
	uint32_t position;

	while ((position = d2c_probe_next(&probe))) {
		const d2c_memo_record *held = d2c_memo_at(memo, position);

		if (d2c_records_equal(draft, items_of(draft), held, items_of(held)))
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

d2c_id d2c_memo_tie_knot(struct d2c_memo *memo, d2c_id knot)
{
	return share(memo, d2c_memo_at(memo, (uint32_t)memo->records.count), knot, 0);
}
