#include "dwarf/unit/keys.h"

#include "support/hash.h"

enum {
	/* A shorter name takes no more room than its parts would. */
	SHORTEST_JOINED = 64,
	SAMPLES = 16,
	SAMPLE_SIZE = 1024,
};

static struct d2c_bytes if_usable(struct d2c_bytes strings, size_t keys_taken)
{
	bool usable = strings.size > 0 && strings.size < D2C_KEY_OFFSET_LIMIT - 1 - keys_taken &&
		      strings.data[strings.size - 1] == '\0';

	return usable ? strings : (struct d2c_bytes){ 0 };
}

void d2c_keys_init(struct d2c_keys *keys, struct d2c_shapes *shapes, struct d2c_bytes strings,
		   struct d2c_bytes shared_strings)
{
	*keys = (struct d2c_keys){ .shapes = shapes,
				   .pool = shapes->graph.names,
				   .strings = if_usable(strings, 0),
				   .pointer_size = shapes->graph.pointer_size };
	keys->shared_strings = if_usable(shared_strings, keys->strings.size);
}

size_t d2c_mean_string_size(const struct d2c_keys *keys)
{
	struct d2c_bytes strings = keys->strings.size > keys->shared_strings.size
					   ? keys->strings
					   : keys->shared_strings;
	size_t step = strings.size / SAMPLES, ends = 0;

	if (step < SAMPLES * SAMPLE_SIZE)
		return 0;
	for (size_t sample = 0; sample < SAMPLES; sample++)
		for (size_t i = 0; i < SAMPLE_SIZE; i++)
			ends += !strings.data[sample * step + i];
	return SAMPLES * SAMPLE_SIZE / (ends + 1);
}

/* NULL unless the key is an offset. */
static const char *text_at_offset(const struct d2c_keys *keys, d2c_key key)
{
	d2c_key shared_offset = key - d2c_first_shared_key(keys);

	if (key - 1 < keys->strings.size)
		return (const char *)keys->strings.data + key - 1;
	if (shared_offset < keys->shared_strings.size)
		return (const char *)keys->shared_strings.data + shared_offset;
	return NULL;
}

d2c_key d2c_key_of_text(const struct d2c_keys *keys, const char *text, size_t length)
{
	struct d2c_names *pool = keys->pool;
	uint32_t hash;
	d2c_name name;

	if (length <= 3)
		return length ? D2C_KEY_SHORT |
					(d2c_key)d2c_load((const uint8_t *)text, length, false)
			      : 0;
	hash = d2c_hash_bytes(text, length);
	name = d2c_names_find_hashed(pool, text, length, hash);
	if (!name) {
		d2c_shapes_lock(keys->shapes);
		name = d2c_names_add_hashed(pool, text, length, hash, false);
		d2c_shapes_unlock(keys->shapes);
	}
	return D2C_KEY_POOLED | name;
}

/* Its text lasts as long as the scan. */
static struct d2c_name_entry lasting_entry(const struct d2c_keys *keys, d2c_key key)
{
	const char *text = text_at_offset(keys, key);
	struct d2c_pending_name name = { .key = key };

	if (text)
		return (struct d2c_name_entry){ text, (uint32_t)strlen(text) };
	d2c_pool_names(keys, &name, 1);
	return d2c_names_entry(keys->pool, name.pooled);
}

/* In C++ such names can outweigh .debug_str, so they wait for the memory that the scan frees. */
d2c_key d2c_key_in_scope(const struct d2c_keys *keys, d2c_key scope, d2c_key own,
			 struct d2c_buffer *text)
{
	struct d2c_name_entry head = lasting_entry(keys, scope), whole;
	struct d2c_pending_name scratch;
	const char *tail = d2c_key_text(keys, own, &scratch);
	uint32_t hash;
	d2c_name name;

	text->size = 0;
	if (!d2c_buffer_extend(text, head.length & ~D2C_NAME_JOINED))
		return D2C_KEY_POOLED;
	d2c_name_write(head, (char *)text->data);
	d2c_put_text(text, "::");
	d2c_put_text(text, tail);
	if (text->failed || text->size >= D2C_NAME_JOINED)
		return D2C_KEY_POOLED;
	whole = (struct d2c_name_entry){ (const char *)text->data, (uint32_t)text->size };
	if (whole.length < SHORTEST_JOINED || tail == scratch.letters)
		return d2c_key_of_text(keys, whole.text, whole.length);
	hash = d2c_hash_bytes(whole.text, whole.length);
	name = d2c_names_find_hashed(keys->pool, whole.text, whole.length, hash);
	if (!name) {
		d2c_shapes_lock(keys->shapes);
		name = d2c_names_join(keys->pool, whole, hash, head, tail);
		d2c_shapes_unlock(keys->shapes);
	}
	return D2C_KEY_POOLED | name;
}

static const char *pooled_text(const struct d2c_keys *keys, d2c_name name)
{
	struct d2c_name_entry entry = d2c_names_entry(keys->pool, name);
	const char *text = entry.length & D2C_NAME_JOINED ? d2c_joined_text(entry) : entry.text;

	if (text)
		return text;
	d2c_shapes_lock(keys->shapes);
	text = d2c_names_spell(keys->pool, entry);
	d2c_shapes_unlock(keys->shapes);
	return text;
}

const char *d2c_key_text(const struct d2c_keys *keys, d2c_key key, struct d2c_pending_name *scratch)
{
	const char *text = text_at_offset(keys, key);

	if (key < D2C_KEY_OFFSET_LIMIT)
		return text ? text : "";
	if (key < D2C_KEY_POOLED) {
		d2c_store32((uint8_t *)scratch->letters, key - D2C_KEY_SHORT, false);
		return scratch->letters;
	}
	return pooled_text(keys, key - D2C_KEY_POOLED);
}

/* Returns whether that was all, as it mostly is in a relocatable object. */
static bool take_pooled(struct d2c_pending_name *names, size_t count)
{
	bool all = true;

	for (struct d2c_pending_name *name = names; name < names + count; name++) {
		name->pooled = D2C_MAX(name->key, D2C_KEY_POOLED) - D2C_KEY_POOLED;
		all &= name->key - 1 >= D2C_KEY_POOLED - 1;
	}
	return all;
}

static void hash_names(const struct d2c_keys *keys, struct d2c_pending_name *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		d2c_prefetch(text_at_offset(keys, names[i].key));
	for (struct d2c_pending_name *name = names; name < names + count; name++) {
		name->length = 0;
		if (!name->key || name->key >= D2C_KEY_POOLED)
			continue;
		name->text = d2c_key_text(keys, name->key, name);
		name->length = (uint32_t)strlen(name->text);
		name->hash = d2c_hash_bytes(name->text, name->length);
		d2c_names_prefetch(keys->pool, name->hash);
	}
}

void d2c_pool_names(const struct d2c_keys *keys, struct d2c_pending_name *names, size_t count)
{
	bool has_new = false;

	if (take_pooled(names, count))
		return;
	hash_names(keys, names, count);
	for (struct d2c_pending_name *name = names; name < names + count; name++) {
		if (!name->length)
			continue;
		name->pooled =
			d2c_names_find_hashed(keys->pool, name->text, name->length, name->hash);
		has_new |= !name->pooled;
	}
	if (!has_new)
		return;
	d2c_shapes_lock(keys->shapes);
	for (struct d2c_pending_name *name = names; name < names + count; name++)
		if (name->length && !name->pooled)
			name->pooled = d2c_names_add_hashed(keys->pool, name->text, name->length,
							    name->hash, false);
	d2c_shapes_unlock(keys->shapes);
}

void d2c_flush_names(struct d2c_name_batch *batch)
{
	d2c_pool_names(batch->keys, batch->names, batch->count);
	for (size_t i = 0; i < batch->count; i++)
		*batch->places[i] = batch->names[i].pooled;
	batch->count = 0;
}
