/*
 * A key stands for a name while a unit is read, so that no text is touched for a repeated type.
 *
 * - Equal keys have equal texts. One text may have several keys.
 * - A key means the same on every thread. Key 0 is no name.
 */
#pragma once

#include "graph/shapes.h"
#include "support/buffer.h"

typedef uint32_t d2c_key;

/* Below this, a key is an offset plus one: into `strings`, and on into `shared_strings`. */
#define D2C_KEY_OFFSET_LIMIT (UINT32_C(1) << 30)
/* Holds up to three characters, the first in the lowest byte. */
#define D2C_KEY_SHORT (UINT32_C(1) << 30)
/* Holds an id in the scan's name pool. */
#define D2C_KEY_POOLED (UINT32_C(1) << 31)

/* Enough for their cache misses to overlap, and few enough to keep on the stack. */
#define D2C_NAME_BATCH_SIZE 64

struct d2c_keys {
	struct d2c_shapes *shapes;
	struct d2c_names *pool;		 /* that of the shapes */
	struct d2c_bytes strings;	 /* .debug_str; empty if offsets cannot serve as keys */
	struct d2c_bytes shared_strings; /* the same, of the file that dwz set aside */
	uint8_t pointer_size;		 /* that of the shapes, to be read without their lock */
};

/* A key's text on its way into the pool. */
struct d2c_pending_name {
	const char *text;
	d2c_key key;
	uint32_t length, hash;
	d2c_name pooled;
	char letters[4];
};

/* Keys that wait to be replaced, where they lie, by names. It starts with `keys` and no count. */
struct d2c_name_batch {
	const struct d2c_keys *keys;
	size_t count;
	d2c_key *places[D2C_NAME_BATCH_SIZE];
	struct d2c_pending_name names[D2C_NAME_BATCH_SIZE];
};

void d2c_keys_init(struct d2c_keys *keys, struct d2c_shapes *shapes, struct d2c_bytes strings,
		   struct d2c_bytes shared_strings);

/* The mean size of the strings that offsets stand for, by a sample; 0 if they are few. */
size_t d2c_mean_string_size(const struct d2c_keys *keys);

/* The key of offset 0 in `shared_strings`. */
static inline d2c_key d2c_first_shared_key(const struct d2c_keys *keys)
{
	return (d2c_key)keys->strings.size + 1;
}

/* Without memory the key has no text, and the pool says that it failed. */
d2c_key d2c_key_of_text(const struct d2c_keys *keys, const char *text, size_t length);
/* The key of SCOPE::OWN, whose text it leaves in the buffer. As above without memory. */
d2c_key d2c_key_in_scope(const struct d2c_keys *keys, d2c_key scope, d2c_key own,
			 struct d2c_buffer *text);
/* Valid as long as `scratch`. A joined name is spelled out for this, and stays so. */
const char *d2c_key_text(const struct d2c_keys *keys, d2c_key key,
			 struct d2c_pending_name *scratch);

/*
 * Sets each `pooled` from its `key`. Names go in batches, so that their cache misses overlap and
 * those that are new take the lock of the shapes once.
 */
void d2c_pool_names(const struct d2c_keys *keys, struct d2c_pending_name *names, size_t count);
/* Replaces the keys that wait, and empties the batch. Its `names` stay until the next key comes. */
void d2c_flush_names(struct d2c_name_batch *batch);

/* Flushes a full batch first. */
static inline void d2c_pool_later(struct d2c_name_batch *batch, d2c_key *place)
{
	if (!*place)
		return;
	if (batch->count == D2C_NAME_BATCH_SIZE)
		d2c_flush_names(batch);
	batch->places[batch->count] = place;
	batch->names[batch->count++].key = *place;
}
