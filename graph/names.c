#include "graph/names.h"

#include "support/hash.h"

#include <stdlib.h>
#include <string.h>

struct joined {
	struct d2c_name_entry head; /* may be joined too */
	const char *tail;
	const char *text; /* peeked; NULL until it is spelled out */
};

static struct joined *parts_of(struct d2c_name_entry name)
{
	return (struct joined *)name.text;
}

static size_t length_of(struct d2c_name_entry name)
{
	return name.length & ~D2C_NAME_JOINED;
}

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

/* The text is as long as the name. */
static bool has_parts(struct d2c_name_entry name, const char *text)
{
	for (; name.length & D2C_NAME_JOINED; name = parts_of(name)->head) {
		size_t start = length_of(parts_of(name)->head) + 2;

		if (memcmp(text + start - 2, "::", 2) != 0 ||
		    memcmp(text + start, parts_of(name)->tail, length_of(name) - start) != 0)
			return false;
	}
	return memcmp(name.text, text, name.length) == 0;
}

static inline bool has_text(const struct d2c_name_entry *entry, const char *text, size_t length)
{
	if (length_of(*entry) != length)
		return false;
	return entry->length & D2C_NAME_JOINED ? has_parts(*entry, text)
					       : memcmp(entry->text, text, length) == 0;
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

/* `text` is NULL if there was no memory for it. */
static inline d2c_name append(struct d2c_names *names, const char *text, size_t length,
			      uint32_t flags, uint32_t hash)
{
	d2c_name name = d2c_names_end(names);

	if (!text || length >= D2C_NAME_JOINED ||
	    !D2C_RESERVE_PEEKED(&names->entries, names->entries.count + 1, names->outgrown) ||
	    !d2c_table_reserve_peeked(&names->index, names->entries.count + 1, names->outgrown)) {
		names->failed = true;
		return 0;
	}
	names->entries.at[names->entries.count++] =
		(struct d2c_name_entry){ text, (uint32_t)length | flags };
	d2c_table_add(&names->index, hash, name);
	return name;
}

d2c_name d2c_names_add_hashed(struct d2c_names *names, const char *text, size_t length,
			      uint32_t hash, bool borrow)
{
	d2c_name name = length ? d2c_names_find_hashed(names, text, length, hash) : 0;

	if (name || !length)
		return name;
	return append(names, borrow ? text : d2c_arena_copy_text(&names->copies, text, length),
		      length, 0, hash);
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

/* Joined names. */

d2c_name d2c_names_join(struct d2c_names *names, struct d2c_name_entry text, uint32_t hash,
			struct d2c_name_entry head, const char *tail)
{
	d2c_name name = d2c_names_find_hashed(names, text.text, text.length, hash);
	struct joined *parts;

	if (name)
		return name;
	parts = d2c_arena_alloc(&names->copies, sizeof(*parts));
	if (parts)
		*parts = (struct joined){ head, tail, NULL };
	names->has_joined = true;
	return append(names, (const char *)parts, text.length, D2C_NAME_JOINED, hash);
}

void d2c_name_write(struct d2c_name_entry name, char *to)
{
	for (; name.length & D2C_NAME_JOINED; name = parts_of(name)->head) {
		size_t start = length_of(parts_of(name)->head) + 2;

		to[start - 2] = to[start - 1] = ':';
		memcpy(to + start, parts_of(name)->tail, length_of(name) - start);
	}
	memcpy(to, name.text, name.length);
}

const char *d2c_joined_text(struct d2c_name_entry name)
{
	return D2C_PEEK(parts_of(name)->text);
}

const char *d2c_names_spell(struct d2c_names *names, struct d2c_name_entry name)
{
	char *text;

	if (parts_of(name)->text)
		return parts_of(name)->text;
	text = d2c_arena_alloc(&names->copies, length_of(name) + 1);
	if (!text) {
		names->failed = true;
		return "";
	}
	d2c_name_write(name, text);
	text[length_of(name)] = '\0';
	D2C_PUBLISH(parts_of(name)->text, text);
	return text;
}

void d2c_names_spell_all(struct d2c_names *names)
{
	for (size_t i = 0; names->has_joined && i < names->entries.count; i++) {
		struct d2c_name_entry *entry = &names->entries.at[i];
		const char *text;

		if (!(entry->length & D2C_NAME_JOINED))
			continue;
		text = d2c_names_spell(names, *entry);
		*entry = (struct d2c_name_entry){ text, *text ? (uint32_t)length_of(*entry) : 0 };
	}
	names->has_joined = false;
}
