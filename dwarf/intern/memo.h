/*
 * A thread's memory of the records that it has met, and the shape that each turned out to be.
 *
 * Its records have keys for names and index entries for edges, just as a tree gives them, so a
 * repeated type is recognised without a lock, and without reading a name. Only a record that is
 * new to the thread goes to the shared table.
 */
#pragma once

#include "dwarf/unit/tree.h"

struct d2c_memo_record {
	struct d2c_type type;
	d2c_id shape;
	/* Units include the same headers, so what came next last time is a good guess. */
	uint32_t successor;
	struct d2c_item items[];
};

/* What is known by shape, with no search of the hash table. */
struct d2c_shape_notes {
	d2c_id derived[2]; /* a pointer to it, and it made const */
	/* For a stub: where the definition that it had last lies in `records`, */
	uint32_t last_definition;
	/* and the shape that owns the name in the unit being interned. */
	d2c_id owner;
};

struct d2c_memo {
	const struct d2c_keys *keys;
	D2C_ARRAY(uint64_t) records; /* the one at position 0 equals no node */
	struct d2c_table index;
	D2C_ARRAY(struct d2c_shape_notes) notes; /* covers every shape that this memo gave out */
	struct d2c_shape_set *set;		 /* is kept large enough for them too */
	D2C_ARRAY(struct d2c_item) items;
	D2C_ARRAY(struct d2c_pending_name) names;
};

/* Empties a zeroed or used memo for a scan. False without memory. */
bool d2c_memo_start(struct d2c_memo *memo, const struct d2c_keys *keys, struct d2c_shape_set *set);
void d2c_memo_free(struct d2c_memo *memo);

static inline struct d2c_memo_record *d2c_memo_at(const struct d2c_memo *memo, size_t position)
{
	return (struct d2c_memo_record *)(memo->records.at + position);
}

static inline size_t d2c_memo_words(uint32_t item_count)
{
	return (sizeof(struct d2c_memo_record) + (size_t)item_count * sizeof(struct d2c_item)) / 8;
}

/* Room for a record with that many items, to be filled and looked up. NULL without memory. */
static inline struct d2c_memo_record *d2c_memo_draft(struct d2c_memo *memo, uint32_t item_count)
{
	if (!D2C_RESERVE(&memo->records, memo->records.count + d2c_memo_words(item_count)))
		return NULL;
	return d2c_memo_at(memo, memo->records.count);
}

/* The position of the record that equals the draft, which is kept if new. 0 without memory. */
uint32_t d2c_memo_find(struct d2c_memo *memo, uint64_t seen);
/* The draft's shape, with no record kept; with `knot`, it ties that knot. 0 without memory. */
d2c_id d2c_memo_share(struct d2c_memo *memo, d2c_id knot, uint64_t seen);
/* A new knot's id, or 0 without memory. */
d2c_id d2c_memo_open_knot(struct d2c_memo *memo, uint64_t seen);
