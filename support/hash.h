/* Hashes only pick buckets: no result may depend on one. -Dconstant_hash=true tests that. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Folds one word into a running hash, which may start at any value. */
static inline uint64_t d2c_hash_step(uint64_t state, uint64_t word)
{
	return ((state << 26 | state >> 38) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint32_t d2c_hash_finish(uint64_t state)
{
#ifdef D2C_CONSTANT_HASH
	state = 0;
#endif
	return (uint32_t)((state ^ state >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 32);
}

static inline uint32_t d2c_hash_bytes(const void *bytes, size_t size)
{
	return d2c_hash_finish(XXH3_64bits(bytes, size));
}
