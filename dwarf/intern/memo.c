#include "dwarf/intern/memo.h"

#include "dwarf/intern/canonical.h"
#include "graph/record.h"

#include <stdlib.h>

enum {
	LEAST_NOTES = 1024,
};

/* The position of a new block of that many words, or UINT32_MAX without memory. */
static uint32_t add_block(struct d2c_memo *memo, size_t words)
{
	uint64_t *block = reallocarray(NULL, words, sizeof(*block));
	uint32_t position = UINT32_MAX;

	if (!block)
		return position;
	d2c_shapes_lock(memo->keys->shapes);
	if (memo->blocks.count < UINT32_MAX / D2C_MEMO_BLOCK_WORDS &&
	    D2C_RESERVE_PEEKED(&memo->blocks, memo->blocks.count + 1, &memo->outgrown)) {
		position = (uint32_t)memo->blocks.count * D2C_MEMO_BLOCK_WORDS;
		memo->blocks.at[memo->blocks.count++] = block;
	} else {
		free(block);
	}
	d2c_shapes_unlock(memo->keys->shapes);
	return position;
}

/* Other threads go on writing to the old notes, so the new ones start empty. */
static bool replace_notes(struct d2c_memo *memo, size_t count)
{
	struct d2c_shape_notes *notes = calloc(count, sizeof(*notes));

	if (!notes || !D2C_PUSH(&memo->outgrown, memo->notes)) {
		free(notes);
		return false;
	}
	memo->notes = notes;
	memo->note_count = count;
	return true;
}

bool d2c_memo_init(struct d2c_memo *memo, const struct d2c_keys *keys)
{
	struct d2c_shapes *shapes = keys->shapes;
	size_t expected = shapes->graph.types.capacity;

	memo->keys = keys;
	shapes->outgrown = keys->pool->outgrown = &memo->outgrown;
	if (memo->blocks.count)
		return true;
	if (add_block(memo, d2c_memo_words(0)) != 0)
		return false;
	*d2c_memo_at(memo, 0) = (struct d2c_memo_record){ 0 };
	return replace_notes(memo, D2C_MAX(expected, LEAST_NOTES)) &&
	       d2c_table_reserve(&memo->index, expected / 2);
}

void d2c_memo_stop(struct d2c_memo *memo)
{
	memo->keys->shapes->outgrown = memo->keys->pool->outgrown = NULL;
	memo->keys = NULL;
	d2c_outgrown_free(&memo->outgrown);
}

void d2c_memo_free(struct d2c_memo *memo)
{
	if (memo->keys)
		d2c_memo_stop(memo);
	for (size_t i = 0; i < memo->blocks.count; i++)
		free(memo->blocks.at[i]);
	free((void *)memo->blocks.at);
	free(memo->notes);
	d2c_table_free(&memo->index);
	d2c_table_free(&memo->stubs);
	*memo = (struct d2c_memo){ 0 };
}

static bool make_room_for(struct d2c_memo_user *user, d2c_id shape)
{
	struct d2c_memo *memo = user->memo;
	bool ok;

	if (shape >= D2C_NAMELESS || !d2c_shape_set_reserve(user->set, shape))
		return false;
	d2c_shapes_lock(memo->keys->shapes);
	ok = shape < memo->note_count || replace_notes(memo, 2 * (size_t)shape);
	user->notes = memo->notes;
	user->room = D2C_MIN(D2C_MIN(memo->note_count, 64 * user->set->bits.count), D2C_NAMELESS);
	d2c_shapes_unlock(memo->keys->shapes);
	return ok;
}

bool d2c_memo_join(struct d2c_memo_user *user, struct d2c_memo *memo, struct d2c_shape_set *set)
{
	*user = (struct d2c_memo_user){ memo, set, .settled = 1, .draft = user->draft,
					.names = user->names };
	return make_room_for(user, 0);
}

void d2c_memo_user_free(struct d2c_memo_user *user)
{
	free(user->draft.at);
	free(user->names.at);
}

/* Another thread, which is at a later unit, may have been the first to come upon the shape. */
bool d2c_memo_meet_unsettled(struct d2c_memo_user *user, d2c_id shape)
{
	struct d2c_shapes *shapes = user->memo->keys->shapes;

	if (shape >= user->room && !make_room_for(user, shape))
		return false;
	if (d2c_shapes_first_seen(shapes, shape) > user->seen) {
		d2c_shapes_lock(shapes);
		d2c_shapes_see(shapes, shape, user->seen);
		d2c_shapes_unlock(shapes);
	}
	user->seen++;
	while (user->settled <= shape && d2c_shapes_first_seen(shapes, user->settled) < user->seen)
		user->settled++;
	return true;
}

static struct d2c_memo_record *draft_of(const struct d2c_memo_user *user)
{
	return (struct d2c_memo_record *)user->draft.at;
}

/* An offset means something else in the next file, so a memo that has one cannot be kept. */
static void note_offsets(const struct d2c_memo_user *user)
{
	const struct d2c_memo_record *draft = draft_of(user);
	struct d2c_shapes *shapes = user->memo->keys->shapes;

	for (size_t i = 0; shapes->is_kept && i <= draft->type.item_count; i++) {
		d2c_key key = i ? draft->items[i - 1].name : draft->type.name;

		shapes->is_kept = !key || key >= D2C_KEY_OFFSET_LIMIT;
	}
}

/* Restates the draft in the graph's terms. */
static bool translate(struct d2c_memo_user *user)
{
	struct d2c_memo_record *draft = draft_of(user);
	size_t count = draft->type.item_count;
	struct d2c_pending_name *names;

	if (!D2C_RESERVE(&user->names, count + 1))
		return false;
	names = user->names.at;
	for (size_t i = 0; i < count; i++)
		names[i].key = draft->items[i].name;
	names[count].key = draft->type.name;
	d2c_pool_names(user->memo->keys, names, count + 1);
	for (size_t i = 0; i < count; i++) {
		draft->items[i].name = names[i].pooled;
		draft->items[i].type &= ~D2C_INDEX_SHAPE;
	}
	draft->type.name = names[count].pooled;
	draft->type.ref &= ~D2C_INDEX_SHAPE;
	d2c_make_canonical(user->memo->keys->shapes, &draft->type, draft->items);
	return true;
}

/* The translated draft's shape. Even a search in vain brings the bucket into the cache. */
static d2c_id intern_draft(const struct d2c_memo_user *user)
{
	const struct d2c_memo_record *draft = draft_of(user);
	struct d2c_shapes *shapes = user->memo->keys->shapes;
	uint32_t hash = d2c_record_hash(&draft->type, draft->items);
	d2c_id shape = d2c_shapes_find(shapes, &draft->type, draft->items, hash);

	if (shape)
		return shape;
	d2c_shapes_lock(shapes);
	shape = d2c_shapes_intern_hashed(shapes, &draft->type, draft->items, hash, user->seen);
	d2c_shapes_unlock(shapes);
	return shape;
}

d2c_id d2c_memo_share(struct d2c_memo_user *user, d2c_id knot)
{
	const struct d2c_memo_record *draft = draft_of(user);
	struct d2c_shapes *shapes = user->memo->keys->shapes;

	if (!translate(user))
		return 0;
	if (!knot)
		return intern_draft(user);
	d2c_shapes_lock(shapes);
	knot = d2c_shapes_tie_knot(shapes, knot, &draft->type, draft->items);
	d2c_shapes_unlock(shapes);
	return knot;
}

static bool publish(struct d2c_memo *memo, struct d2c_table *table, uint32_t hash, uint32_t id)
{
	bool ok;

	d2c_shapes_lock(memo->keys->shapes);
	ok = d2c_table_reserve_peeked(table, (size_t)table->count + 1, &memo->outgrown) &&
	     d2c_table_add(table, hash, id);
	d2c_shapes_unlock(memo->keys->shapes);
	return ok;
}

d2c_id d2c_memo_add_stub(struct d2c_memo_user *user, const struct d2c_type *type)
{
	struct d2c_memo_record *draft = d2c_memo_draft(user, 0);
	struct d2c_memo *memo = user->memo;
	uint32_t entry;
	d2c_id stub;

	if (!draft)
		return 0;
	draft->type = (struct d2c_type){ D2C_FORWARD, .flags = type->flags & D2C_LOCAL,
					 .name = type->name, .detail = d2c_declared_kind(type) };
	note_offsets(user);
	if (!translate(user))
		return 0;
	stub = draft->type.name ? intern_draft(user) : D2C_NAMELESS;
	entry = stub << D2C_NAME_SPACE_BITS | d2c_name_space(type);
	return stub && publish(memo, &memo->stubs, d2c_scramble(type->name), entry) ? stub : 0;
}

/* Where this thread may write a record of that size; UINT32_MAX without memory. */
static uint32_t take_words(struct d2c_memo_user *user, size_t words)
{
	if (words > D2C_MEMO_BLOCK_WORDS / 4)
		return add_block(user->memo, words);
	if (words > user->words_left) {
		user->words_left = 0;
		user->next_position = add_block(user->memo, D2C_MEMO_BLOCK_WORDS);
		if (user->next_position == UINT32_MAX)
			return UINT32_MAX;
		user->words_left = D2C_MEMO_BLOCK_WORDS;
	}
	user->words_left -= (uint32_t)words;
	user->next_position += (uint32_t)words;
	return user->next_position - (uint32_t)words;
}

static uint32_t keep_draft(struct d2c_memo_user *user, uint32_t hash)
{
	size_t words = d2c_memo_words(draft_of(user)->type.item_count);
	uint32_t position = take_words(user, words);
	struct d2c_memo *memo = user->memo;
	struct d2c_memo_record *record;

	if (position == UINT32_MAX)
		return 0;
	record = memcpy(d2c_memo_at(memo, position), user->draft.at, words * sizeof(uint64_t));
	record->successor = 0;
	note_offsets(user);
	record->shape = d2c_memo_share(user, 0);
	return record->shape && publish(memo, &memo->index, hash, position) ? position : 0;
}

uint32_t d2c_memo_find(struct d2c_memo_user *user)
{
	const struct d2c_memo_record *draft = draft_of(user);
	uint32_t hash = d2c_record_hash(&draft->type, draft->items);
	struct d2c_probe probe = d2c_table_probe(&user->memo->index, hash);
	uint32_t position;

	while ((position = d2c_probe_next(&probe))) {
		const struct d2c_memo_record *held = d2c_memo_at(user->memo, position);

		if (d2c_records_equal(&draft->type, draft->items, &held->type, held->items))
			return position;
	}
	return keep_draft(user, hash);
}

d2c_id d2c_memo_open_knot(struct d2c_memo_user *user)
{
	struct d2c_shapes *shapes = user->memo->keys->shapes;
	d2c_id knot;

	d2c_shapes_lock(shapes);
	knot = d2c_shapes_open_knot(shapes, user->seen);
	d2c_shapes_unlock(shapes);
	return knot;
}
