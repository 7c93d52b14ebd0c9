/*
 * Gathering a DIE's fields into a record with one byte shuffle. The record's integers come out in
 * little-endian order, so this serves little-endian DWARF on a little-endian host.
 */
#pragma once

#include "support/bytes.h"

/* Marks a byte of a record that takes nothing from the DIE. */
#define D2C_GATHER_ZERO 0x80

/* Sixteen bytes of a record. */
typedef uint32_t d2c_lanes __attribute__((vector_size(16)));

struct d2c_gather {
	uint8_t from[16]; /* for each byte of the record, which of the DIE's first 16 it takes */
	uint8_t add[16];  /* added to each 32-bit lane: what the abbreviation itself says */
};

static inline d2c_lanes d2c_load_lanes(const void *bytes)
{
	d2c_lanes lanes;

	memcpy(&lanes, bytes, sizeof(lanes));
	return lanes;
}

#if defined(__x86_64__)
#include <smmintrin.h>

/* A function that gathers has this attribute, and runs only if d2c_can_gather(). */
#define D2C_GATHERS __attribute__((target("sse4.1")))

static inline bool d2c_can_gather(void)
{
	return __builtin_cpu_supports("sse4.1");
}

D2C_GATHERS static inline d2c_lanes d2c_shuffle(const uint8_t *bytes, const uint8_t *from)
{
	return (d2c_lanes)_mm_shuffle_epi8((__m128i)d2c_load_lanes(bytes),
					   (__m128i)d2c_load_lanes(from));
}

D2C_GATHERS static inline d2c_lanes d2c_max_lanes(d2c_lanes a, d2c_lanes b)
{
	return (d2c_lanes)_mm_max_epu32((__m128i)a, (__m128i)b);
}
#else
#define D2C_GATHERS

static inline bool d2c_can_gather(void)
{
	return !D2C_HOST_BIG_ENDIAN;
}

#if defined(__aarch64__)
#include <arm_neon.h>

static inline d2c_lanes d2c_shuffle(const uint8_t *bytes, const uint8_t *from)
{
	return (d2c_lanes)vqtbl1q_u8(vld1q_u8(bytes), vld1q_u8(from));
}
#else
static inline d2c_lanes d2c_shuffle(const uint8_t *bytes, const uint8_t *from)
{
	uint8_t gathered[16];

	for (size_t i = 0; i < sizeof(gathered); i++)
		gathered[i] = from[i] == D2C_GATHER_ZERO ? 0 : bytes[from[i]];
	return d2c_load_lanes(gathered);
}
#endif

static inline d2c_lanes d2c_max_lanes(d2c_lanes a, d2c_lanes b)
{
	d2c_lanes greater = (d2c_lanes)(a > b);

	return (a & greater) | (b & ~greater);
}
#endif
