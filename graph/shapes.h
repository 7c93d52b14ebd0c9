/*
 * What a scan leaves: one copy of each distinct shape, and which units hold it.
 *
 * A shape is a type's record with every edge into a named struct, union or enum cut: it leads to
 * the stub of that name, a D2C_FORWARD. In a unit that owns a definition of the name, the stub
 * means that definition; in any other it is a forward.
 *
 * - Two shapes have one id exactly when their records are equal, except for knots (below).
 * - Ids depend on thread timing: compare them for equality, and order by `first_seen` alone.
 * - A unit that holds a shape holds all that it reaches, and the stub of each name it owns.
 *   A shape that no unit holds is to be ignored.
 */
#pragma once

#include "graph/graph.h"

#include <pthread.h>

/* Bit n of `bits` stands for shape 64 * index + n. */
struct d2c_shape_word {
	uint64_t bits;
	uint32_t index;
} __attribute__((packed, aligned(4)));

struct d2c_unit_shapes {
	/* The shapes that the unit holds: the non-zero words of a bitset, in ascending order. */
	struct d2c_shape_word *words;
	uint32_t word_count;
	/*
	 * Named definitions among them that do not own their name here, since the unit has another
	 * of that name. Edges to these are not cut. The owner's shape is never listed.
	 */
	d2c_id *apart;
	uint32_t apart_count;
};

struct d2c_shapes {
	struct d2c_graph graph;
	/* By id: a number that is unique, and lower for an earlier place in the file. */
	D2C_ARRAY(uint64_t) first_seen;
	D2C_ARRAY(struct d2c_unit_shapes) units;
	struct d2c_arena unit_memory; /* of their lists */
	/*
	 * A knot is a shape on a cycle that passes through no stub. It cannot be interned, so equal
	 * knots, and the shapes that reach them, have different ids. Without knots, every edge
	 * leads to a lower id.
	 */
	bool has_knots;
	bool is_kept; /* for another file's scan, so deduplication must leave them as they are */

	pthread_mutex_t lock; /* held to change any of this, or the names, while units are added */
	struct d2c_table index;
	/* While this is set, threads may peek at the records, `index` and `first_seen`. */
	d2c_outgrown_list *outgrown;
	bool has_one_thread; /* which needs no lock */
	bool is_timed;	     /* d2c_shapes_lock() adds up for how long the lock is held */
	double locked_at, locked_seconds;
};

void d2c_shapes_init(struct d2c_shapes *shapes, struct d2c_names *names, unsigned pointer_size);
void d2c_shapes_free(struct d2c_shapes *shapes);
/* Makes room for about that many shapes, to save growing step by step. */
void d2c_shapes_reserve(struct d2c_shapes *shapes, size_t count);
/* Leaves the shapes, as ones that no unit holds and that have not been seen. */
void d2c_shapes_forget_units(struct d2c_shapes *shapes);
/* How many have been seen since then. */
size_t d2c_shapes_count_seen(const struct d2c_shapes *shapes);

/* For work that takes less time than to sleep and wake. */
void d2c_shapes_lock(struct d2c_shapes *shapes);
void d2c_shapes_unlock(struct d2c_shapes *shapes);

/* Needs no lock, unless the shape is a knot that another thread has yet to tie. */
static inline const struct d2c_type *d2c_shapes_type(const struct d2c_shapes *shapes, d2c_id id)
{
	return id ? &D2C_PEEK(shapes->graph.types.at)[id - 1] : d2c_graph_type(&shapes->graph, 0);
}

/* The record's shape, or 0. Without the lock, it may miss one that was just added. */
d2c_id d2c_shapes_find(const struct d2c_shapes *shapes, const struct d2c_type *type,
		       const struct d2c_item *items, uint32_t hash);

/* Without the lock, this may give a number that has since been lowered. */
static inline uint64_t d2c_shapes_first_seen(const struct d2c_shapes *shapes, d2c_id id)
{
	const uint64_t *first_seen = D2C_PEEK(shapes->first_seen.at);

	return D2C_PEEK(first_seen[id]);
}

/* With threads, these are called under `lock`. They give 0 without memory. */
d2c_id d2c_shapes_intern(struct d2c_shapes *shapes, const struct d2c_type *type,
			 const struct d2c_item *items, uint64_t seen);
/* As above with d2c_record_hash() already taken. */
d2c_id d2c_shapes_intern_hashed(struct d2c_shapes *shapes, const struct d2c_type *type,
				const struct d2c_item *items, uint32_t hash, uint64_t seen);
/* Lowers the shape's `first_seen` to at most `seen`. */
void d2c_shapes_see(struct d2c_shapes *shapes, d2c_id id, uint64_t seen);
/* An id for a knot, so that edges can lead to it before d2c_shapes_tie_knot() gives its record. */
d2c_id d2c_shapes_open_knot(struct d2c_shapes *shapes, uint64_t seen);
d2c_id d2c_shapes_tie_knot(struct d2c_shapes *shapes, d2c_id knot, const struct d2c_type *type,
			   const struct d2c_item *items);

enum {
	D2C_WORDS_PER_GROUP = 32,
};

/* A unit's shapes while they are gathered. A zeroed set is empty, and it can be used again. */
struct d2c_shape_set {
	D2C_ARRAY(uint64_t) bits;
	D2C_ARRAY(bool) used_groups; /* a set of few shapes is stored without reading all words */
	D2C_ARRAY(struct d2c_shape_word) words; /* room to gather the non-zero ones */
	d2c_id_list apart;
};

/* Makes room for every id up to `highest`. */
bool d2c_shape_set_reserve(struct d2c_shape_set *set, d2c_id highest);

/* Adding void has no effect on what is stored. */
static inline void d2c_shape_set_add(struct d2c_shape_set *set, d2c_id id)
{
	set->bits.at[id / 64] |= UINT64_C(1) << id % 64;
	set->used_groups.at[id / 64 / D2C_WORDS_PER_GROUP] = true;
}

static inline bool d2c_shape_set_has(const struct d2c_shape_set *set, d2c_id id)
{
	return set->bits.at[id / 64] >> id % 64 & 1;
}

void d2c_shape_set_clear(struct d2c_shape_set *set);
/* Copies the set's shapes into `unit`, with lists from `memory`, and clears the set. */
bool d2c_shape_set_store(struct d2c_shape_set *set, struct d2c_unit_shapes *unit,
			 struct d2c_arena *memory);
void d2c_shape_set_free(struct d2c_shape_set *set);
