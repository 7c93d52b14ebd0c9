/* Where a struct or union leaves space unused, counted as pahole counts it. */
#pragma once

#include "inspect/catalog.h"

/* Unused space. The bits are those left over in a bit-field's unit, or short of a byte. */
struct d2c_gap {
	uint64_t bits, bytes;
};

/* Set `catalog` and zero the rest, then pass the members in order. */
struct d2c_gap_finder {
	const struct d2c_catalog *catalog;
	uint64_t end;	   /* in bits, of all members so far */
	uint64_t unit_end; /* the same, with bit-fields taking their whole unit */
};

/* The gap between the members so far and an offset in bits. */
struct d2c_gap d2c_gap_before(const struct d2c_gap_finder *finder, uint64_t offset);
void d2c_gap_pass(struct d2c_gap_finder *finder, const struct d2c_item *member);

/* The offset in bytes of the unit, as large as its type, in which a member starts. */
uint64_t d2c_member_unit(const struct d2c_catalog *catalog, const struct d2c_item *member);

struct d2c_usage {
	uint64_t member_bytes, bit_field_bits;
	uint32_t holes, bit_holes;
	struct d2c_gap in_holes, padding;
};

struct d2c_usage d2c_usage_of(const struct d2c_catalog *catalog, d2c_id aggregate);
