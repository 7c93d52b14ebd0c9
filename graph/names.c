#include "graph/names.h"

#include "support/hash.h"

#include <stdlib.h>
#include <string.h>

void d2c_names_init(struct d2c_names *names, const struct d2c_names *base)
{
	*names = (struct d2c_names){ .base = base, .first = base ? d2c_names_end(base) : 1 };
}

void d2c_names_free(struct d2c_names *names)
{
	free(names->entries.at);
	d2c_table_free(&names->index);
	d2c_arena_free(&names->copies);
	d2c_names_init(names, NULL);
}

void d2c_names_reserve(struct d2c_names *names, size_t more)
{
	size_t wanted = names->entries.count + more;

	if (!d2c_table_reserve(&names->index, wanted) ||
	    !D2C_RESERVE(&names->entries, names->index.limit))
		names->failed = true;
}

static bool has_text(const struct d2c_name_entry *entry, const char *text, size_t length)
{
	return entry->length == length && memcmp(entry->text, text, length) == 0;
}

d2c_name d2c_names_find_hashed(const struct d2c_names *names, const char *text, size_t length,
			       uint32_t hash)
{
	for (; names; names = names->base) {
		struct d2c_probe probe = d2c_table_probe(&names->index, hash);
		d2c_name name;

		while ((name = d2c_probe_next(&probe))) {
			const struct d2c_name_entry *held =
				&D2C_PEEK(names->entries.at)[name - names->first];

			if (has_text(held, text, length))
				return name;
		}
	}
	return 0;
}

d2c_name d2c_names_find(const struct d2c_names *names, const char *text, size_t length)
{
	return d2c_names_find_hashed(names, text, length, d2c_hash_bytes(text, length));
}

d2c_name d2c_names_add_hashed(struct d2c_names *names, const char *text, size_t length,
			      uint32_t hash, bool borrow)
{
	d2c_name name = length ? d2c_names_find_hashed(names, text, length, hash) : 0;

	if (name || !length)
		return name;
	name = d2c_names_end(names);
	if (!borrow)
		text = d2c_arena_copy_text(&names->copies, text, length);
	if (!text || length > UINT32_MAX ||
	    !D2C_RESERVE_PEEKED(&names->entries, names->entries.count + 1, names->outgrown) ||
	    !d2c_table_reserve_peeked(&names->index, names->entries.count + 1, names->outgrown)) {
		names->failed = true;
		return 0;
	}
	names->entries.at[names->entries.count++] =
		(struct d2c_name_entry){ text, (uint32_t)length };
	d2c_table_add(&names->index, hash, name);
	return name;
}

/* Room has been made. One probe serves to find the text and to add it. */
static d2c_name borrow(struct d2c_names *names, const char *text, uint32_t length, uint32_t hash)
{
	d2c_name name = names->base ? d2c_names_find_hashed(names->base, text, length, hash) : 0;
	struct d2c_probe probe = d2c_table_probe(&names->index, hash);

	if (name || !length)
		return name;
	while ((name = d2c_probe_next(&probe)))
		if (has_text(&names->entries.at[name - names->first], text, length))
			return name;
	name = d2c_names_end(names);
	names->entries.at[names->entries.count++] = (struct d2c_name_entry){ text, length };
	d2c_table_insert(&names->index, &probe, name);
	return name;
}

void d2c_names_borrow_all(struct d2c_names *names, const char *texts, const uint32_t *offsets,
			  size_t count, d2c_name *ids)
{
	/* The texts are hashed ahead of their insertion, to overlap the cache misses. */
	enum {
		AHEAD = 16
	};

	d2c_names_reserve(names, count);
	for (size_t i = 0; !names->failed && i < count + AHEAD; i++) {
		size_t due = i - AHEAD;

		if (i < count) {
			ids[i] =
				d2c_hash_bytes(texts + offsets[i], offsets[i + 1] - offsets[i] - 1);
			d2c_names_prefetch(names, ids[i]);
		}
		if (i >= AHEAD)
			ids[due] = borrow(names, texts + offsets[due],
					  offsets[due + 1] - offsets[due] - 1, ids[due]);
	}
}

d2c_name d2c_names_add_bytes(struct d2c_names *names, const char *text, size_t length)
{
	return d2c_names_add_hashed(names, text, length, d2c_hash_bytes(text, length), false);
}

d2c_name d2c_names_add(struct d2c_names *names, const char *text)
{
	return d2c_names_add_bytes(names, text, strlen(text));
}
