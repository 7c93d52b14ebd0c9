#include "dwarf/unit/name_cache.h"

#include "support/hash.h"

#include <stdlib.h>

enum {
	/* A cache that has grown past this starts afresh. */
	MAX_WORDS = 2 * 1024 * 1024,
	SHORT_TEXT = 32,
	ITEMS_PER_SAMPLE = 16,
	PREFETCH_BYTES = 512,
};

/* A name at one place in a type. The same text may have other entries. */
struct entry {
	uint32_t successor; /* the entry that came next last time */
	d2c_name name;	    /* 0 until it has been pooled in this scan */
	uint32_t size;	    /* of the text, with its NUL */
	char text[];
};

/* Keys that wait for their entries' names. */
struct batch {
	struct d2c_name_cache *cache;
	struct d2c_name_batch waiting;
	uint32_t positions[D2C_NAME_BATCH_SIZE];
	bool failed;
};

static inline struct entry *entry_at(const struct d2c_name_cache *cache, uint32_t position)
{
	return (struct entry *)(cache->entries.at + position);
}

static void flush(struct batch *batch)
{
	struct d2c_name_batch *waiting = &batch->waiting;
	d2c_name first_own = waiting->keys->pool->first;
	size_t count = waiting->count;

	d2c_flush_names(waiting);
	for (size_t i = 0; i < count; i++) {
		d2c_name name = waiting->names[i].pooled;

		*waiting->places[i] |= name ? D2C_KEY_POOLED : 0;
		if (name < first_own || D2C_PUSH(&batch->cache->own, batch->positions[i]))
			entry_at(batch->cache, batch->positions[i])->name = name;
		else
			batch->failed = true;
	}
}

static void pool_later(struct batch *batch, d2c_key *place, uint32_t position)
{
	batch->positions[batch->waiting.count] = position;
	d2c_pool_later(&batch->waiting, place);
	if (batch->waiting.count == D2C_NAME_BATCH_SIZE)
		flush(batch);
}

/* The new entry's position. Without memory, 0. */
static uint32_t add_entry(struct batch *batch, const char *text, size_t size)
{
	struct d2c_name_cache *cache = batch->cache;
	size_t position = cache->entries.count;
	size_t end = position + (sizeof(struct entry) + size + 3) / sizeof(uint32_t);
	struct entry *entry;

	if (end > UINT32_MAX ||
	    !D2C_RESERVE(&cache->entries, end + SHORT_TEXT / sizeof(uint32_t))) {
		batch->failed = true;
		return 0;
	}
	cache->entries.count = end;
	entry = entry_at(cache, (uint32_t)position);
	*entry = (struct entry){ .size = (uint32_t)size };
	memcpy(entry->text, text, size);
	return (uint32_t)position;
}

/* `context` keeps apart the places of one text, which have different successors. */
static uint32_t find_entry(struct batch *batch, const char *text, size_t size, uint32_t context)
{
	struct d2c_name_cache *cache = batch->cache;
	uint32_t hash = d2c_hash_finish(d2c_hash_step(d2c_hash_bytes(text, size), context));
	struct d2c_probe probe = d2c_table_probe(&cache->index, hash);
	uint32_t position;

	while ((position = d2c_probe_next(&probe))) {
		const struct entry *entry = entry_at(cache, position);

		if (entry->size == size && memcmp(entry->text, text, size) == 0)
			return position;
	}
	position = add_entry(batch, text, size);
	if (position && !d2c_table_add(&cache->index, hash, position))
		batch->failed = true;
	return position;
}

/* The entry for a text that did not follow `last` before, and does now. */
static uint32_t correct_guess(struct batch *batch, const char *text, uint32_t last,
			      const struct d2c_type *opened)
{
	size_t size = strlen(text) + 1;
	uint32_t position;

	if (opened)
		position = find_entry(batch, text, size, ~opened->item_count);
	else if (entry_at(batch->cache, last)->successor)
		position = find_entry(batch, text, size, last);
	else
		position = add_entry(batch, text, size); /* the rest of a new type needs no index */
	entry_at(batch->cache, last)->successor = position;
	return position;
}

/* `room` bytes can be read at `text`. A short one is compared with no regard to its size. */
static inline bool has_text(const struct entry *entry, const char *text, size_t room)
{
	typedef uint64_t block __attribute__((vector_size(SHORT_TEXT / 2)));
	static const uint64_t masks[8] = { UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX };
	block difference = { 0 };

	if (__builtin_expect(entry->size > SHORT_TEXT || room < SHORT_TEXT, 0))
		return entry->size <= room && memcmp(entry->text, text, entry->size) == 0;
	for (size_t at = 0; at < SHORT_TEXT; at += sizeof(block)) {
		block held, given, mask;

		memcpy(&held, entry->text + at, sizeof(block));
		memcpy(&given, text + at, sizeof(block));
		memcpy(&mask, (const char *)masks + SHORT_TEXT - entry->size + at, sizeof(block));
		difference |= (held ^ given) & mask;
	}
	return !(difference[0] | difference[1]);
}

/* Replaces the key, and gives its entry. `opened` is the type whose first name it is, or NULL. */
static inline __attribute__((always_inline)) uint32_t replace(struct batch *batch,
							      struct d2c_bytes strings,
							      d2c_key *place, uint32_t last,
							      const struct d2c_type *opened)
{
	size_t offset = *place - 1;
	const char *text = (const char *)strings.data + offset;
	uint32_t position = entry_at(batch->cache, last)->successor;
	const struct entry *entry = entry_at(batch->cache, position);

	d2c_prefetch((const char *)entry + PREFETCH_BYTES);
	if (__builtin_expect(!position || !has_text(entry, text, strings.size - offset), 0)) {
		position = correct_guess(batch, text, last, opened);
		entry = entry_at(batch->cache, position);
	}
	if (entry->name)
		*place = D2C_KEY_POOLED | entry->name;
	else if (position)
		pool_later(batch, place, position);
	return position;
}

static inline bool is_offset(struct d2c_bytes strings, d2c_key key)
{
	return key - 1 < strings.size;
}

/*
 * A unit's strings lie together, but in no order, so they are first read from end to end. A
 * prefetch would pass over the pages that are not mapped yet.
 */
static void warm_strings(struct d2c_bytes strings, const struct d2c_tree *tree)
{
	size_t start = SIZE_MAX, end = 0;

	for (size_t i = 0; i < tree->items.count; i += ITEMS_PER_SAMPLE) {
		d2c_key key = tree->items.at[i].name;

		start = D2C_MIN(start, key - 1);
		end = D2C_MAX(end, is_offset(strings, key) ? key : 0);
	}
	if (start < end && (end - start) / D2C_CACHE_LINE < tree->items.count)
		for (; start < end; start += D2C_CACHE_LINE)
			(void)((const volatile uint8_t *)strings.data)[start];
}

/* Gives the entry of the last name. */
static uint32_t replace_in_class(struct batch *batch, struct d2c_tree *tree,
				 enum d2c_node_class class, uint32_t last)
{
	const struct d2c_bytes strings = batch->waiting.keys->strings;
	const d2c_node_list list = tree->classes[class];

	for (size_t i = 0; i < list.count; i++) {
		struct d2c_type *type = &tree->nodes.at[list.at[i]].type;
		const struct d2c_type *opened = type;

		/* Only a function's own prototype names its parameters, and that seldom repeats. */
		if (type->kind == D2C_PROTO)
			continue;
		if (is_offset(strings, type->name)) {
			last = replace(batch, strings, &type->name, last, opened);
			opened = NULL;
		}
		for (size_t item = type->first_item, end = item + type->item_count; item < end;
		     item++) {
			d2c_key *place = &tree->items.at[item].name;

			if (is_offset(strings, *place)) {
				last = replace(batch, strings, place, last, opened);
				opened = NULL;
			}
		}
	}
	return last;
}

bool d2c_pool_tree_names(struct d2c_name_cache *cache, const struct d2c_keys *keys,
			 struct d2c_tree *tree)
{
	struct batch batch = { .cache = cache, .waiting.keys = keys };
	uint32_t last;

	if (!keys->strings.size)
		return true;
	if (cache->entries.count > MAX_WORDS)
		d2c_name_cache_free(cache);
	if (!cache->entries.count)
		add_entry(&batch, "", 1);
	if (batch.failed)
		return false;
	warm_strings(keys->strings, tree);
	last = replace_in_class(&batch, tree, D2C_NAMED_NODES, 0);
	replace_in_class(&batch, tree, D2C_OTHER_NODES, last);
	flush(&batch);
	return !batch.failed;
}

void d2c_name_cache_restart(struct d2c_name_cache *cache)
{
	while (cache->own.count)
		entry_at(cache, cache->own.at[--cache->own.count])->name = 0;
}

void d2c_name_cache_free(struct d2c_name_cache *cache)
{
	free(cache->entries.at);
	d2c_table_free(&cache->index);
	free(cache->own.at);
	*cache = (struct d2c_name_cache){ 0 };
}
