/*
 * How each type and member is aligned, in bytes: by nature, as the DWARF states it, or by a guess.
 *
 * - No alignment contradicts the layout: it divides the member's offset and its owner's size.
 * - A member behind a gap that nothing else explains is guessed to be as aligned as its place.
 */
#pragma once

#include "inspect/show/declared.h"

struct d2c_alignment {
	uint32_t bytes; /* 0 until it is known */
	bool is_raised; /* above what its type or its members give */
	bool is_guessed;
	bool is_fixed; /* a struct with members that overlap, or a gap that no alignment explains */
};

/* A zeroed one may be freed. */
struct d2c_alignments {
	const struct d2c_catalog *catalog;
	const struct d2c_declared *declared; /* NULL without DWARF */
	uint32_t most;			     /* that a number has by nature */
	struct d2c_alignment *of_type;	     /* by id */
	struct d2c_alignment *of_item;	     /* by item of the graph, once its owner's is known */
};

/* `declared` and `object` may be NULL. The caller frees the result, even on failure. */
bool d2c_alignments_init(struct d2c_alignments *alignments, const struct d2c_catalog *catalog,
			 const struct d2c_declared *declared, const struct d2c_object *object,
			 struct d2c_error *err);
void d2c_alignments_free(struct d2c_alignments *alignments);
struct d2c_alignment d2c_alignment_of(const struct d2c_alignments *alignments, d2c_id id);

/* What decides where a member goes. */
struct d2c_extent {
	uint64_t bits;
	uint64_t alignment; /* in bits */
	uint64_t unit;	    /* a bit-field must lie within so many bits, so aligned; else 0 */
};

static inline struct d2c_extent d2c_extent_of(const struct d2c_alignments *alignments,
					      const struct d2c_item *member)
{
	const struct d2c_catalog *catalog = alignments->catalog;
	struct d2c_alignment own = alignments->of_item[member - catalog->graph->items.at];
	bool shares_unit = d2c_member_width(member) && !own.is_raised;

	return (struct d2c_extent){ d2c_member_bits(catalog, member), 8 * (uint64_t)own.bytes,
				    shares_unit ? d2c_bits_of(catalog->entries[member->type].size)
						: 0 };
}

/* Where a compiler puts it after `end`, in bits. */
static inline uint64_t d2c_place_after(uint64_t end, struct d2c_extent extent)
{
	uint64_t past = end & (extent.alignment - 1);

	return !past || (extent.unit && past + extent.bits <= extent.unit)
		       ? end
		       : end - past + extent.alignment;
}
