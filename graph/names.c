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

d2c_name d2c_names_find_hashed(const struct d2c_names *names, const char *text, size_t length,
			       uint32_t hash)
{
	for (; names; names = names->base) {
		struct d2c_probe probe = d2c_table_probe(&names->index, hash);
		d2c_name name;

		while ((name = d2c_probe_next(&probe))) {
			const struct d2c_name_entry *held =
				&D2C_PEEK(names->entries.at)[name - names->first];

			if (held->length == length && memcmp(held->text, text, length) == 0)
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

d2c_name d2c_names_add_bytes(struct d2c_names *names, const char *text, size_t length)
{
	return d2c_names_add_hashed(names, text, length, d2c_hash_bytes(text, length), false);
}

d2c_name d2c_names_add(struct d2c_names *names, const char *text)
{
	return d2c_names_add_bytes(names, text, strlen(text));
}
