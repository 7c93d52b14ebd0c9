#include "btf/string_map.h"

#include "support/hash.h"

#include <stdlib.h>

enum {
	/* Strings are hashed this many ahead of their insertion, to overlap the cache misses. */
	BATCH = 32,
	SIEVE_BITS = 17,
};

/* A bit for each of a block's bytes that is NUL. */
static uint32_t find_nuls(const uint8_t *block)
{
	const uint64_t low_bits = UINT64_C(0x7f7f7f7f7f7f7f7f),
		       gather = UINT64_C(0x0002040810204081);
	uint32_t nuls = 0;

	for (size_t i = 0; i < D2C_BTF_BLOCK_BYTES; i += 8) {
		uint64_t word = d2c_load64(block + i, false);
		uint64_t top_bits = ~(((word & low_bits) + low_bits) | word | low_bits);

		nuls |= (uint32_t)(top_bits * gather >> 56) << i;
	}
	return nuls;
}

bool d2c_btf_find_strings(struct d2c_btf_string_map *map, struct d2c_bytes strings)
{
	size_t whole_blocks = strings.size / D2C_BTF_BLOCK_BYTES;
	size_t rest = strings.size % D2C_BTF_BLOCK_BYTES;
	uint8_t last[D2C_BTF_BLOCK_BYTES] = { 0 };
	uint32_t carried = 1;

	*map = (struct d2c_btf_string_map){ strings, .blocks = malloc((whole_blocks + 1) *
								      sizeof(*map->blocks)) };
	if (rest)
		memcpy(last, strings.data + strings.size - rest, rest);
	for (size_t i = 0; map->blocks && i <= whole_blocks; i++) {
		uint32_t nuls =
			find_nuls(i < whole_blocks ? strings.data + i * D2C_BTF_BLOCK_BYTES : last);
		uint32_t starts = nuls << 1 | carried;

		if (i == whole_blocks)
			starts &= (UINT32_C(1) << rest) - 1;
		map->blocks[i] = (struct d2c_btf_string_block){ starts, map->count };
		map->count += d2c_count_bits(starts);
		carried = nuls >> 31;
	}
	return map->blocks != NULL;
}

bool d2c_btf_pool_strings(struct d2c_btf_string_map *map, struct d2c_names *pool, uint32_t *offsets)
{
	const char *start = (const char *)map->strings.data, *at = start;

	map->names = malloc(((size_t)map->count + 1) * sizeof(*map->names));
	d2c_names_reserve(pool, map->count);
	for (size_t first = 0; map->names && first < map->count; first += BATCH) {
		size_t count = D2C_MIN(map->count - first, (size_t)BATCH);
		uint32_t lengths[BATCH], hashes[BATCH];
		const char *ahead = at;

		for (size_t i = 0; i < count; ahead += lengths[i++] + 1) {
			lengths[i] = (uint32_t)strlen(ahead);
			hashes[i] = d2c_hash_bytes(ahead, lengths[i]);
			d2c_table_prefetch(&pool->index, hashes[i]);
		}
		for (size_t i = 0; i < count; at += lengths[i++] + 1) {
			d2c_name name = d2c_names_add_hashed(pool, at, lengths[i], hashes[i], true);

			map->names[first + i] = name;
			if (offsets && name)
				offsets[name] = (uint32_t)(at - start);
		}
	}
	return map->names && !pool->failed;
}

/* Far cheaper than a hash of the whole text, and enough to rule out most strings. */
static uint32_t sieve_position(const char *text, size_t length)
{
	const uint8_t *bytes = (const uint8_t *)text;
	uint64_t sample = length < 4 ? d2c_load(bytes, length, false)
				     : (uint64_t)d2c_load32(bytes + length - 4, false) << 32 |
					       d2c_load32(bytes, false);

	return d2c_hash_finish(d2c_hash_step(length, sample)) >> (32 - SIEVE_BITS);
}

bool d2c_btf_look_up_strings(struct d2c_btf_string_map *map, const struct d2c_names *pool,
			     uint32_t *offsets)
{
	const char *start = (const char *)map->strings.data, *at = start;
	uint8_t sieve[(1 << SIEVE_BITS) / 8] = { 0 };

	for (d2c_name name = 1; name < d2c_names_end(pool); name++) {
		struct d2c_name_entry entry = d2c_names_entry(pool, name);
		uint32_t position = sieve_position(entry.text, entry.length);

		sieve[position / 8] |= 1 << position % 8;
	}
	map->names = malloc(((size_t)map->count + 1) * sizeof(*map->names));
	for (size_t i = 0; map->names && i < map->count; i++) {
		size_t length = strlen(at);
		uint32_t position = sieve_position(at, length);
		d2c_name name = sieve[position / 8] >> position % 8 & 1
					? d2c_names_find(pool, at, length)
					: 0;

		map->names[i] = name || !length ? name : D2C_BTF_UNKNOWN_NAME;
		if (name)
			offsets[name] = (uint32_t)(at - start);
		at += length + 1;
	}
	return map->names != NULL;
}

void d2c_btf_string_map_free(struct d2c_btf_string_map *map)
{
	free(map->blocks);
	free(map->names);
}
