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

/* Where the strings start. It depends on no pool, and is only read once it is made. */
struct d2c_btf_string_index {
	struct d2c_bytes bytes;
	struct d2c_btf_string_block *blocks;
	uint32_t *offsets; /* by the string's number, and then the size of all */
	uint32_t count;
};

struct d2c_btf_string_map {
	struct d2c_btf_string_index index; /* borrowed */
	d2c_name *names;		   /* by the string's number */
	uint32_t *unknown; /* once looked up: by block, the starts of strings that the pool lacks */
};

/* Where a base container holds each name, so that split BTF can refer to it there. */
struct d2c_btf_strings {
	uint32_t *offsets; /* by name id; 0 where the container lacks the name */
	uint32_t count;
	uint32_t size; /* of the string section */
};

/* The last string ends. These give false without memory; free their results even then. */
bool d2c_btf_index_strings(struct d2c_btf_string_index *index, struct d2c_bytes bytes);
void d2c_btf_string_index_free(struct d2c_btf_string_index *index);

/* Makes the map, and `shared` unless that is NULL. The pool borrows the texts. */
bool d2c_btf_pool_strings(struct d2c_btf_string_map *map, const struct d2c_btf_string_index *index,
			  struct d2c_names *pool, struct d2c_btf_strings *shared);
/* The same without adding to the pool: a string that it lacks is D2C_BTF_UNKNOWN_NAME. */
bool d2c_btf_look_up_strings(struct d2c_btf_string_map *map,
			     const struct d2c_btf_string_index *index, const struct d2c_names *pool,
			     struct d2c_btf_strings *shared);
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

	if (offset >= map->index.bytes.size)
		return false;
	block = map->index.blocks[offset / D2C_BTF_BLOCK_BYTES];
	*number = block.earlier + d2c_count_bits(block.starts & (bit - 1));
	return block.starts & bit;
}

/* Whether a string that was looked up in vain starts at the offset. */
static inline bool d2c_btf_is_unknown(const struct d2c_btf_string_map *map, uint32_t offset)
{
	return offset < map->index.bytes.size &&
	       map->unknown[offset / D2C_BTF_BLOCK_BYTES] >> offset % D2C_BTF_BLOCK_BYTES & 1;
}
