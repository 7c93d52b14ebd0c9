/*
 * The records that a scan's threads have met, and the shape that each turned out to be.
 *
 * - Its records have keys for names and index entries for edges, just as a tree gives them, so a
 *   repeated type is recognised without reading a name.
 * - All threads share it, and find what it has without a lock. Only what is new to the scan takes
 *   the lock of the shapes. Two threads may add one record at once; both copies give one shape.
 * - Guesses and notes are hints: any thread may change or miss one.
 * - A thread *meets* each shape that it takes from here, which keeps `first_seen` true.
 */
#pragma once

#include "dwarf/unit/tree.h"

/* The stub of a key whose text is empty. */
#define D2C_NAMELESS (D2C_INDEX_FOREIGN - 1)

enum {
	/* A record's position is the number of its block, and below that a count of words. */
	D2C_MEMO_BLOCK_WORDS = 2048,
	D2C_NAME_SPACE_BITS = 3,
};

struct d2c_memo_record {
	struct d2c_type type;
	d2c_id shape;
	/* Units include the same headers, so what came next last time is a good guess. */
	uint32_t successor;
	struct d2c_item items[];
};

/* What is known by shape, with no search of a hash table. */
struct d2c_shape_notes {
	d2c_id derived[2];	  /* a pointer to it, and it made const */
	uint32_t last_definition; /* for a stub: the position of the record that it had last */
};

struct d2c_memo {
	const struct d2c_keys *keys;
	D2C_ARRAY(uint64_t *) blocks; /* the record at position 0 equals no node */
	struct d2c_shape_notes *notes;
	size_t note_count;
	d2c_outgrown_list outgrown;
	/* Every addition writes to these, so they keep off the cache line of `blocks`. */
	struct d2c_table index;
	struct d2c_table stubs; /* by scrambled key: the stub, and below it its name space */
};

/* One thread's way into the memo. */
struct d2c_memo_user {
	struct d2c_memo *memo;
	struct d2c_shape_set *set;     /* is kept large enough for every shape that was met, */
	struct d2c_shape_notes *notes; /* and so are these */
	size_t room;		       /* the shapes below this fit in both */
	uint64_t seen;		       /* the caller sets this for each job; it counts up */
	d2c_id settled;		       /* the shapes below this were first seen before `seen` */
	uint32_t next_position, words_left; /* in the block that this thread fills */
	D2C_ARRAY(uint64_t) draft;
	D2C_ARRAY(struct d2c_pending_name) names;
};

/*
 * Readies a zeroed memo for a scan, or a used one for another with the same shapes. Until it is
 * stopped or freed, the keys' shapes and names may be peeked. False without memory.
 */
bool d2c_memo_init(struct d2c_memo *memo, const struct d2c_keys *keys);
void d2c_memo_stop(struct d2c_memo *memo);
/* Accepts a zeroed memo. */
void d2c_memo_free(struct d2c_memo *memo);

/* Readies a zeroed user for a scan, or a used one for another. False without memory. */
bool d2c_memo_join(struct d2c_memo_user *user, struct d2c_memo *memo, struct d2c_shape_set *set);
void d2c_memo_user_free(struct d2c_memo_user *user);

static inline struct d2c_memo_record *d2c_memo_at(const struct d2c_memo *memo, uint32_t position)
{
	uint64_t *block = D2C_PEEK(memo->blocks.at)[position / D2C_MEMO_BLOCK_WORDS];

	return (struct d2c_memo_record *)(block + position % D2C_MEMO_BLOCK_WORDS);
}

static inline size_t d2c_memo_words(uint32_t item_count)
{
	return (sizeof(struct d2c_memo_record) + (size_t)item_count * sizeof(struct d2c_item)) / 8;
}

/* Room for a record with that many items, to be filled and looked up. NULL without memory. */
static inline struct d2c_memo_record *d2c_memo_draft(struct d2c_memo_user *user,
						     uint32_t item_count)
{
	return D2C_RESERVE(&user->draft, d2c_memo_words(item_count))
		       ? (struct d2c_memo_record *)user->draft.at
		       : NULL;
}

bool d2c_memo_meet_unsettled(struct d2c_memo_user *user, d2c_id shape);

/* False without memory. */
static inline bool d2c_memo_meet(struct d2c_memo_user *user, d2c_id shape)
{
	return __builtin_expect(shape < user->settled, 1) || d2c_memo_meet_unsettled(user, shape);
}

/* There is one for each kind and each scope. */
static inline uint32_t d2c_name_space(const struct d2c_type *type)
{
	return 2 * (d2c_declared_kind(type) - D2C_STRUCT) + !!(type->flags & D2C_LOCAL);
}

/* One to one, so that equal results mean equal keys and a table needs no records. */
static inline uint32_t d2c_scramble(d2c_key key)
{
	key *= UINT32_C(0x9e3779b1);
	return key ^ key >> 16;
}

/* The stub of a named node, D2C_NAMELESS, or 0 if the memo lacks it. It is yet to be met. */
static inline d2c_id d2c_memo_stub(const struct d2c_memo *memo, const struct d2c_type *type)
{
	struct d2c_probe probe = d2c_table_probe(&memo->stubs, d2c_scramble(type->name));
	uint32_t space = d2c_name_space(type), entry;

	do
		entry = d2c_probe_next(&probe);
	while (entry && entry % (1 << D2C_NAME_SPACE_BITS) != space);
	return entry >> D2C_NAME_SPACE_BITS;
}

/* These use up the draft, and give 0 without memory. What they give is yet to be met. */

/* The position of the record that equals the draft, which is kept if new. */
uint32_t d2c_memo_find(struct d2c_memo_user *user);
/* The draft's shape, with no record kept; with `knot`, it ties that knot. */
d2c_id d2c_memo_share(struct d2c_memo_user *user, d2c_id knot);
/* What d2c_memo_stub() gives from now on. */
d2c_id d2c_memo_add_stub(struct d2c_memo_user *user, const struct d2c_type *type);
d2c_id d2c_memo_open_knot(struct d2c_memo_user *user);
