#include "btf/string_map.h"

#include "support/hash.h"

#include <stdlib.h>

enum {
	/* Strings are hashed this many ahead of their insertion, to overlap the cache misses. */
	BATCH = 32,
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
	d2c_name before = d2c_names_end(pool);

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
	map->as_foreseen = map->count && !*start && d2c_names_end(pool) - before == map->count - 1;
	return map->names && !pool->failed;
}

void d2c_btf_string_map_free(struct d2c_btf_string_map *map)
{
	free(map->blocks);
	free(map->names);
}
