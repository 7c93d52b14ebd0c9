/*
 * A pool holds one copy of each name, so that names compare as numbers.
 *
 * - Two ids of a pool are equal exactly when their texts are. Id 0 is "". Ids are dense.
 * - A pool may extend a base: it knows the base's names by the base's ids, and adds its own after
 *   them. The base must not change meanwhile, and may then be shared between threads.
 * - Ids made during a scan depend on thread timing: never sort or emit by them.
 * - An addition without memory gives id 0 and sets `failed`, which stays set.
 * - While `outgrown` is set, threads may find and read names as another adds: see peek.h.
 * - A joined name, HEAD::TAIL, is held as its two parts. It has no text until it is spelled out.
 */
#pragma once

#include "support/arena.h"
#include "support/array.h"
#include "support/table.h"

typedef uint32_t d2c_name;

struct d2c_name_entry {
	const char *text;
	uint32_t length;
} __attribute__((packed, aligned(4)));

/* In the `length` of a joined name's entry, whose `text` then leads to the parts. */
#define D2C_NAME_JOINED (UINT32_C(1) << 31)

struct d2c_names {
	const struct d2c_names *base;
	d2c_name first; /* the id of entries.at[0] */
	D2C_ARRAY(struct d2c_name_entry) entries;
	struct d2c_table index;
	struct d2c_arena copies;
	d2c_outgrown_list *outgrown;
	bool has_joined;
	bool failed;
};

/* `base` may be NULL. */
void d2c_names_init(struct d2c_names *names, const struct d2c_names *base);
void d2c_names_free(struct d2c_names *names);
/* Makes room for `more` names, to save growing step by step. */
void d2c_names_reserve(struct d2c_names *names, size_t more);

/* The id of the text, which is copied if it is new. */
d2c_name d2c_names_add(struct d2c_names *names, const char *text);
d2c_name d2c_names_add_bytes(struct d2c_names *names, const char *text, size_t length);
/* As above with d2c_hash_bytes() already taken. With `borrow`, the NUL-terminated text is not
 * copied and must outlive the pool. */
d2c_name d2c_names_add_hashed(struct d2c_names *names, const char *text, size_t length,
			      uint32_t hash, bool borrow);
/*
 * Borrows the strings of a table, each of which ends with a NUL before the next offset; there is
 * one offset more than `count`. Not while other threads read the pool.
 */
void d2c_names_borrow_all(struct d2c_names *names, const char *texts, const uint32_t *offsets,
			  size_t count, d2c_name *ids);
/* The id of the text; 0 if the pool does not hold it. */
d2c_name d2c_names_find(const struct d2c_names *names, const char *text, size_t length);
d2c_name d2c_names_find_hashed(const struct d2c_names *names, const char *text, size_t length,
			       uint32_t hash);

/* Adds `text`, which is the head, "::" and the tail. Those two are borrowed, and it is not kept. */
d2c_name d2c_names_join(struct d2c_names *names, struct d2c_name_entry text, uint32_t hash,
			struct d2c_name_entry head, const char *tail);
/* Writes a name, joined or not, with no NUL. */
void d2c_name_write(struct d2c_name_entry name, char *to);
/* A joined name's text, or NULL if it has not been spelled out. */
const char *d2c_joined_text(struct d2c_name_entry name);
/* Gives it one, which counts as an addition. "" without memory. */
const char *d2c_names_spell(struct d2c_names *names, struct d2c_name_entry name);
/* Makes all names plain ones, and so ends the borrowing. Not while other threads read the pool. */
void d2c_names_spell_all(struct d2c_names *names);

static inline void d2c_names_prefetch(const struct d2c_names *names, uint32_t hash)
{
	for (; names; names = names->base)
		d2c_table_prefetch(&names->index, hash);
}

/* One more than the highest id. */
static inline uint32_t d2c_names_end(const struct d2c_names *names)
{
	return names->first + (uint32_t)names->entries.count;
}

static inline struct d2c_name_entry d2c_names_entry(const struct d2c_names *names, d2c_name name)
{
	if (!name)
		return (struct d2c_name_entry){ "", 0 };
	while (name < names->first)
		names = names->base;
	return D2C_PEEK(names->entries.at)[name - names->first];
}

static inline void d2c_names_prefetch_entry(const struct d2c_names *names, d2c_name name)
{
	while (names && name < names->first)
		names = names->base;
	if (names)
		d2c_prefetch(&names->entries.at[name - names->first]);
}

/* Of a name that is not joined. NUL-terminated, and valid as long as the pool. */
static inline const char *d2c_names_text(const struct d2c_names *names, d2c_name name)
{
	return d2c_names_entry(names, name).text;
}
