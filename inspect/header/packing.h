/*
 * What it takes to make a compiler lay out a struct or union as the graph says.
 *
 * No format stores alignment, and targets differ in it: `long long` is aligned to 4 on i386 and
 * to 8 on Arm. So each type has a range of alignments, and a plan holds for all in the range.
 */
#pragma once

#include "inspect/catalog.h"

struct d2c_packing {
	uint8_t least, most; /* the alignment, in bytes; 0 until the type has a plan */
	bool packed;	     /* then aligned(least) goes with it, unless that is 1 */
};

struct d2c_packer {
	const struct d2c_catalog *catalog;
	struct d2c_packing *packings; /* by id; zeroed at first */
	/* By item of the graph: members that C cannot say. Padding takes their place. */
	bool *omitted;
};

/*
 * Plans a struct or union, after all that it embeds. Members whose types are not to be had are
 * marked as omitted already; this adds those that overlap, overhang or are misplaced.
 */
void d2c_plan_packing(const struct d2c_packer *packer, d2c_id id);
/* Whether padding must be spelled out between `end`, in bits, and a member or, if NULL, the end. */
bool d2c_needs_padding(const struct d2c_packer *packer, d2c_id id, uint64_t end,
		       const struct d2c_item *member);
