#include "btf/string_map.h"

#include "support/hash.h"

#include <stdlib.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
	SIEVE_BITS_PER_NAME = 32,
	/* So many of a block's strings are listed before their count is looked at. */
	STARTS_AT_ONCE = 4,
};

/* A bit for each of a block's bytes that is NUL. */
static uint32_t find_nuls(const uint8_t *block)
{
	uint32_t nuls = 0;

#ifdef __SSE2__
	for (size_t i = 0; i < D2C_BTF_BLOCK_BYTES; i += sizeof(__m128i)) {
		__m128i bytes = _mm_loadu_si128((const __m128i *)(block + i));

		nuls |= (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128()))
			<< i;
	}
#else
	const uint64_t low_bits = UINT64_C(0x7f7f7f7f7f7f7f7f),
		       gather = UINT64_C(0x0002040810204081);

	for (size_t i = 0; i < D2C_BTF_BLOCK_BYTES; i += 8) {
		uint64_t word = d2c_load64(block + i, false);
		uint64_t top_bits = ~(((word & low_bits) + low_bits) | word | low_bits);

		nuls |= (uint32_t)(top_bits * gather >> 56) << i;
	}
#endif
	return nuls;
}

/* Gives the count of strings. */
static uint32_t fill_blocks(struct d2c_bytes strings, struct d2c_btf_string_block *blocks)
{
	size_t whole_blocks = strings.size / D2C_BTF_BLOCK_BYTES;
	size_t rest = strings.size % D2C_BTF_BLOCK_BYTES;
	uint8_t last[D2C_BTF_BLOCK_BYTES] = { 0 };
	uint32_t carried = 1, count = 0;

	if (rest)
		memcpy(last, strings.data + strings.size - rest, rest);
	for (size_t i = 0; i <= whole_blocks; i++) {
		uint32_t nuls =
			find_nuls(i < whole_blocks ? strings.data + i * D2C_BTF_BLOCK_BYTES : last);
		uint32_t starts = nuls << 1 | carried;

		if (i == whole_blocks)
			starts &= (UINT32_C(1) << rest) - 1;
		blocks[i] = (struct d2c_btf_string_block){ starts, count };
		count += d2c_count_bits(starts);
		carried = nuls >> 31;
	}
	return count;
}

static size_t count_blocks(struct d2c_bytes strings)
{
	return strings.size / D2C_BTF_BLOCK_BYTES + 1;
}

static void list_offsets(const struct d2c_btf_string_block *blocks, size_t count, uint32_t *offsets)
{
	for (size_t block = 0; block < count; block++) {
		uint32_t *out = offsets + blocks[block].earlier;
		uint64_t starts = blocks[block].starts;

		/* What is written past the block's strings, the next block overwrites. */
		do {
#pragma GCC unroll 4
			for (size_t i = 0; i < STARTS_AT_ONCE; i++, starts &= starts - 1)
				*out++ = (uint32_t)(block * D2C_BTF_BLOCK_BYTES) +
					 (uint32_t)__builtin_ctzll(starts | UINT64_C(1) << 63);
		} while (starts);
	}
}

bool d2c_btf_index_strings(struct d2c_btf_string_index *index, struct d2c_bytes bytes)
{
	*index = (struct d2c_btf_string_index){ bytes, .blocks = malloc(count_blocks(bytes) *
									sizeof(*index->blocks)) };
	if (!index->blocks)
		return false;
	index->count = fill_blocks(bytes, index->blocks);
	index->offsets =
		reallocarray(NULL, (size_t)index->count + STARTS_AT_ONCE, sizeof(*index->offsets));
	if (!index->offsets)
		return false;
	list_offsets(index->blocks, count_blocks(bytes), index->offsets);
	index->offsets[index->count] = (uint32_t)bytes.size;
	return true;
}

void d2c_btf_string_index_free(struct d2c_btf_string_index *index)
{
	free(index->blocks);
	free(index->offsets);
}

/* `shared` gets room for that many names. */
static bool start_map(struct d2c_btf_string_map *map, const struct d2c_btf_string_index *index,
		      struct d2c_btf_strings *shared, uint32_t names)
{
	*map = (struct d2c_btf_string_map){
		*index, .names = reallocarray(NULL, (size_t)index->count + 1, sizeof(*map->names))
	};
	if (shared)
		*shared = (struct d2c_btf_strings){ calloc(names, sizeof(*shared->offsets)), names,
						    (uint32_t)index->bytes.size };
	return map->names && (!shared || shared->offsets);
}

bool d2c_btf_pool_strings(struct d2c_btf_string_map *map, const struct d2c_btf_string_index *index,
			  struct d2c_names *pool, struct d2c_btf_strings *shared)
{
	if (!start_map(map, index, shared, d2c_names_end(pool) + index->count))
		return false;
	d2c_names_borrow_all(pool, (const char *)index->bytes.data, index->offsets, index->count,
			     map->names);
	if (pool->failed)
		return false;
	for (size_t i = 0; shared && i < index->count; i++)
		if (map->names[i])
			shared->offsets[map->names[i]] = index->offsets[i];
	return true;
}

/* Far cheaper than a hash of the whole text, and enough to rule out most strings. */
static inline uint32_t sieve_position(const char *text, size_t length, uint32_t bits)
{
	const uint8_t *bytes = (const uint8_t *)text;
	uint64_t sample = length < 4 ? d2c_load(bytes, length, false)
				     : (uint64_t)d2c_load32(bytes + length - 4, false) << 32 |
					       d2c_load32(bytes, false);

	return (uint32_t)((uint64_t)d2c_hash_finish(d2c_hash_step(length, sample)) * bits >> 32);
}

bool d2c_btf_look_up_strings(struct d2c_btf_string_map *map,
			     const struct d2c_btf_string_index *index, const struct d2c_names *pool,
			     struct d2c_btf_strings *shared)
{
	const char *texts = (const char *)index->bytes.data;
	const uint32_t *offsets = index->offsets;
	uint32_t bits = SIEVE_BITS_PER_NAME *
			D2C_MIN(d2c_names_end(pool), UINT32_MAX / SIEVE_BITS_PER_NAME);
	uint8_t *sieve;

	if (!start_map(map, index, shared, d2c_names_end(pool)) ||
	    !(map->unknown = malloc(count_blocks(index->bytes) * sizeof(*map->unknown))) ||
	    !(sieve = calloc(bits / 8, 1)))
		return false;
	for (size_t block = 0; block < count_blocks(index->bytes); block++)
		map->unknown[block] = index->blocks[block].starts;
	memset(map->names, UINT8_MAX, index->count * sizeof(*map->names));
	for (d2c_name name = 0; name < d2c_names_end(pool); name++) {
		struct d2c_name_entry entry = d2c_names_entry(pool, name);
		uint32_t position = sieve_position(entry.text, entry.length, bits);

		sieve[position / 8] |= 1 << position % 8;
	}
	for (size_t i = 0, count = index->count; i < count; i++) {
		uint32_t offset = offsets[i], length = offsets[i + 1] - offset - 1;
		uint32_t position = sieve_position(texts + offset, length, bits);
		d2c_name name;

		if (!(sieve[position / 8] >> position % 8 & 1))
			continue;
		name = d2c_names_find(pool, texts + offset, length);
		if (!name && length)
			continue;
		map->names[i] = name;
		map->unknown[offset / D2C_BTF_BLOCK_BYTES] ^= UINT32_C(1)
							      << offset % D2C_BTF_BLOCK_BYTES;
		if (name)
			shared->offsets[name] = offset;
	}
	free(sieve);
	return true;
}

void d2c_btf_string_map_free(struct d2c_btf_string_map *map)
{
	free(map->names);
	free(map->unknown);
}
