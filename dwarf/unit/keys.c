#include "dwarf/unit/keys.h"

#include "support/hash.h"
#include "support/threads.h"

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
				   .strings = if_usable(strings, 0),
				   .pointer_size = shapes->graph.pointer_size };
	keys->shared_strings = if_usable(shared_strings, keys->strings.size);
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
	uint32_t hash;
	d2c_name name;

	if (length <= 3)
		return length ? D2C_KEY_SHORT |
					(d2c_key)d2c_load((const uint8_t *)text, length, false)
			      : 0;
	hash = d2c_hash_bytes(text, length);
	d2c_lock_briefly(&keys->shapes->lock);
	name = d2c_names_add_hashed(keys->shapes->graph.names, text, length, hash, false);
	pthread_mutex_unlock(&keys->shapes->lock);
	return D2C_KEY_POOLED | name;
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
	d2c_lock_briefly(&keys->shapes->lock);
	text = d2c_graph_text(&keys->shapes->graph, key - D2C_KEY_POOLED);
	pthread_mutex_unlock(&keys->shapes->lock);
	return text;
}

void d2c_prepare_names(const struct d2c_keys *keys, struct d2c_pending_name *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		d2c_prefetch(text_at_offset(keys, names[i].key));
	for (struct d2c_pending_name *name = names; name < names + count; name++) {
		const char *text;

		name->length = name->hash = 0;
		name->pooled = name->key >= D2C_KEY_POOLED ? name->key - D2C_KEY_POOLED : 0;
		if (!name->key || name->key >= D2C_KEY_POOLED)
			continue;
		text = d2c_key_text(keys, name->key, name);
		name->length = (uint32_t)strlen(text);
		name->hash = d2c_hash_bytes(text, name->length);
	}
}

void d2c_pool_names(const struct d2c_keys *keys, struct d2c_pending_name *names, size_t count)
{
	struct d2c_names *pool = keys->shapes->graph.names;

	for (size_t i = 0; i < count; i++)
		if (names[i].length)
			d2c_names_prefetch(pool, names[i].hash);
	for (struct d2c_pending_name *name = names; name < names + count; name++)
		if (name->length)
			name->pooled =
				d2c_names_add_hashed(pool, d2c_key_text(keys, name->key, name),
						     name->length, name->hash, false);
}

void d2c_pool_names_now(const struct d2c_keys *keys, struct d2c_pending_name *names, size_t count)
{
	if (!count)
		return;
	d2c_prepare_names(keys, names, count);
	d2c_lock_briefly(&keys->shapes->lock);
	d2c_pool_names(keys, names, count);
	pthread_mutex_unlock(&keys->shapes->lock);
}
