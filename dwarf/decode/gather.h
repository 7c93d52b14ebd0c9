/*
 * Gathering a DIE's fields into a record with one byte shuffle. The record's integers come out in
 * little-endian order, so this serves little-endian DWARF on a little-endian host.
 */
#pragma once

#include "dwarf/unit/tree.h"
#include "support/bytes.h"

/* Marks a byte of a record that takes nothing from the DIE. */
#define D2C_GATHER_ZERO 0xff

/* Sixteen bytes of a record. */
typedef uint32_t d2c_lanes __attribute__((vector_size(16)));

/* Where a name and an edge lie among the lanes. */
enum d2c_lane {
	D2C_ITEM_NAME = 0,
	D2C_ITEM_EDGE = 1,
	D2C_RECORD_NAME = 1,
	D2C_RECORD_EDGE = 2,
	D2C_LINKAGE_NAME = 3,
};

#define D2C_LIES_AT(record, field, offset, size)                              \
	_Static_assert(offsetof(struct record, field) == (size_t)(offset) &&  \
			       sizeof(((struct record *)0)->field) == (size), \
		       "gathering relies on the place of " #record "." #field)

/* An item is gathered whole, and a node's type or a declaration as far as its first 16 bytes. */
_Static_assert(sizeof(struct d2c_item) == sizeof(d2c_lanes), "an item is gathered whole");
D2C_LIES_AT(d2c_item, name, 4 * D2C_ITEM_NAME, 4);
D2C_LIES_AT(d2c_item, type, 4 * D2C_ITEM_EDGE, 4);
D2C_LIES_AT(d2c_item, value, 8, 8);
D2C_LIES_AT(d2c_node, type, 0, 32);
D2C_LIES_AT(d2c_type, kind, 0, 2);
D2C_LIES_AT(d2c_type, flags, 2, 2);
D2C_LIES_AT(d2c_type, name, 4 * D2C_RECORD_NAME, 4);
D2C_LIES_AT(d2c_type, ref, 4 * D2C_RECORD_EDGE, 4);
D2C_LIES_AT(d2c_type, detail, 12, 4);
D2C_LIES_AT(d2c_declaration, flags, 0, 4);
D2C_LIES_AT(d2c_declaration, name, 4 * D2C_RECORD_NAME, 4);
D2C_LIES_AT(d2c_declaration, type, 4 * D2C_RECORD_EDGE, 4);
D2C_LIES_AT(d2c_declaration, linkage_name, 4 * D2C_LINKAGE_NAME, 4);

struct d2c_gather {
	uint8_t from[16]; /* for each byte of the record, which of the DIE's it takes */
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

/* As d2c_shuffle(), which takes from 16 bytes, but from 32. */
D2C_GATHERS static inline d2c_lanes d2c_shuffle_wide(const uint8_t *bytes, const uint8_t *from)
{
	typedef uint8_t places __attribute__((vector_size(16)));
	places low = (places)d2c_load_lanes(from), high = low - 16;

	low |= (places)(low >= 16);
	high |= (places)(high >= 16);
	return d2c_shuffle(bytes, (const uint8_t *)&low) |
	       d2c_shuffle(bytes + 16, (const uint8_t *)&high);
}
