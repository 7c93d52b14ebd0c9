/* From the offsets of a container's own strings to names in a pool. */
#pragma once

#include "graph/names.h"
#include "support/bytes.h"

#define D2C_BTF_BLOCK_BYTES 32
#define D2C_BTF_UNKNOWN_NAME UINT32_MAX

/* Which of a block's bytes start a string: far smaller than a name for each offset. */
struct d2c_btf_string_block {
	uint32_t starts;
	uint32_t earlier; /* how many strings start before the block */
};

struct d2c_btf_string_map {
	struct d2c_bytes strings;
	struct d2c_btf_string_block *blocks;
	uint32_t count;
	d2c_name *names; /* by the string's number, once pooled or looked up */
};

/* The last string ends. These give false without memory; free the map even then. */
bool d2c_btf_find_strings(struct d2c_btf_string_map *map, struct d2c_bytes strings);
/* The pool borrows the texts. `offsets`, unless NULL, gets each name's offset, by its id. */
bool d2c_btf_pool_strings(struct d2c_btf_string_map *map, struct d2c_names *pool,
			  uint32_t *offsets);
/* The same without adding to the pool: a string that it lacks is D2C_BTF_UNKNOWN_NAME. */
bool d2c_btf_look_up_strings(struct d2c_btf_string_map *map, const struct d2c_names *pool,
			     uint32_t *offsets);
void d2c_btf_string_map_free(struct d2c_btf_string_map *map);

/* The builtin is a library call on processors that may lack the instruction. */
static inline uint32_t d2c_count_bits(uint32_t bits)
{
	bits -= bits >> 1 & 0x55555555;
	bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
	return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

/* The number of the string that starts at the offset; false if none does. */
static inline bool d2c_btf_string_number(const struct d2c_btf_string_map *map, uint32_t offset,
					 uint32_t *number)
{
	uint32_t bit = UINT32_C(1) << offset % D2C_BTF_BLOCK_BYTES;
	struct d2c_btf_string_block block;

	if (offset >= map->strings.size)
		return false;
	block = map->blocks[offset / D2C_BTF_BLOCK_BYTES];
	*number = block.earlier + d2c_count_bits(block.starts & (bit - 1));
	return block.starts & bit;
}
