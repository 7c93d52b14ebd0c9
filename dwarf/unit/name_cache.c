#include "dwarf/unit/name_cache.h"

#include "support/hash.h"

#include <stdlib.h>

enum {
	TEXT_SIZE = 28,
	MAX_SLOTS = 32 * 1024,
	BYTES_PER_SLOT = 16, /* of .debug_str */
};

/* The text is padded with zeros, so that it is compared and hashed with no regard to length. */
struct d2c_cached_name {
	union {
		struct {
			char text[TEXT_SIZE];
			d2c_name name;
		};
		uint64_t words[4];
	};
};

struct lookups {
	struct d2c_name_cache *cache;
	const struct d2c_keys *keys;
	size_t count;
	d2c_key *places[D2C_NAME_BATCH_SIZE];
	uint32_t slots[D2C_NAME_BATCH_SIZE];
	struct d2c_cached_name wanted[D2C_NAME_BATCH_SIZE]; /* all zero if the name is too long */
	bool failed;
};

static inline struct d2c_cached_name padded_text(struct d2c_bytes strings, size_t offset)
{
	static const uint64_t masks[8] = { UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX };
	size_t length = strlen((const char *)strings.data + offset);
	struct d2c_cached_name padded = { 0 }, mask;

	if (length > TEXT_SIZE || strings.size - offset < sizeof(padded))
		return padded;
	memcpy(&padded, strings.data + offset, sizeof(padded));
	memcpy(&mask, (const char *)masks + sizeof(mask) - length, sizeof(mask));
	for (size_t i = 0; i < D2C_COUNT_OF(padded.words); i++)
		padded.words[i] &= mask.words[i];
	return padded;
}

static void remember(struct lookups *lookups, size_t i, d2c_name name)
{
	struct d2c_name_cache *cache = lookups->cache;

	if (name >= lookups->keys->shapes->graph.names->first &&
	    !D2C_PUSH(&cache->own_slots, lookups->slots[i])) {
		lookups->failed = true;
		return;
	}
	cache->slots[lookups->slots[i]] = lookups->wanted[i];
	cache->slots[lookups->slots[i]].name = name;
}

static void flush(struct lookups *lookups)
{
	struct d2c_pending_name missed[D2C_NAME_BATCH_SIZE];
	size_t origins[D2C_NAME_BATCH_SIZE], misses = 0;

	for (size_t i = 0; i < lookups->count; i++) {
		const struct d2c_cached_name *held = &lookups->cache->slots[lookups->slots[i]];
		bool hit =
			held->name && memcmp(held->text, lookups->wanted[i].text, TEXT_SIZE) == 0;

		missed[misses].key = *lookups->places[i];
		origins[misses] = i;
		misses += !hit;
		*lookups->places[i] = D2C_KEY_POOLED | held->name;
	}
	d2c_pool_names_now(lookups->keys, missed, misses);
	for (size_t miss = 0; miss < misses; miss++) {
		size_t i = origins[miss];

		*lookups->places[i] =
			missed[miss].pooled ? D2C_KEY_POOLED | missed[miss].pooled : 0;
		if (lookups->wanted[i].text[0])
			remember(lookups, i, missed[miss].pooled);
	}
	lookups->count = 0;
}

static inline void look_up_later(struct lookups *lookups, d2c_key *place)
{
	struct d2c_cached_name *wanted = &lookups->wanted[lookups->count];
	uint32_t slot;

	if (*place - 1 >= lookups->keys->strings.size)
		return;
	*wanted = padded_text(lookups->keys->strings, *place - 1);
	slot = d2c_hash_finish(d2c_hash_step(d2c_hash_step(0, wanted->words[0]), wanted->words[1]) +
			       d2c_hash_step(wanted->words[3], wanted->words[2])) &
	       lookups->cache->mask;
	d2c_prefetch(&lookups->cache->slots[slot]);
	lookups->slots[lookups->count] = slot;
	lookups->places[lookups->count] = place;
	if (++lookups->count == D2C_NAME_BATCH_SIZE)
		flush(lookups);
}

/* A small file gets a small cache, since it would pay for every page of a large one. */
static bool size_for(struct d2c_name_cache *cache, size_t string_bytes)
{
	size_t size = 64;

	while (size < MAX_SLOTS && size * BYTES_PER_SLOT < string_bytes)
		size *= 2;
	if (cache->slots && size <= (size_t)cache->mask + 1)
		return true;
	d2c_name_cache_free(cache);
	cache->slots = aligned_alloc(sizeof(*cache->slots), size * sizeof(*cache->slots));
	if (!cache->slots)
		return false;
	memset(cache->slots, 0, size * sizeof(*cache->slots));
	cache->mask = (uint32_t)size - 1;
	return true;
}

bool d2c_pool_tree_names(struct d2c_name_cache *cache, const struct d2c_keys *keys,
			 struct d2c_tree *tree)
{
	struct lookups lookups = { .cache = cache, .keys = keys };

	if (!size_for(cache, keys->strings.size))
		return false;
	for (size_t i = 0; i < tree->nodes.count; i++) {
		struct d2c_type *type = &tree->nodes.at[i].type;

		look_up_later(&lookups, &type->name);
		for (uint32_t item = 0; item < type->item_count; item++)
			look_up_later(&lookups, &tree->items.at[type->first_item + item].name);
	}
	flush(&lookups);
	return !lookups.failed;
}

void d2c_name_cache_restart(struct d2c_name_cache *cache)
{
	while (cache->own_slots.count)
		cache->slots[cache->own_slots.at[--cache->own_slots.count]].name = 0;
}

void d2c_name_cache_free(struct d2c_name_cache *cache)
{
	free(cache->slots);
	free(cache->own_slots.at);
	*cache = (struct d2c_name_cache){ 0 };
}
