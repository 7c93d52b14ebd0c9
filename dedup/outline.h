/* A record's outline is all of it but its edges and the flags that the caller ignores. */
#pragma once

#include "graph/type.h"
#include "support/hash.h"

/* A running hash of the outline without the items. */
static inline uint64_t d2c_hash_fields(const struct d2c_type *type, unsigned ignored_flags)
{
	uint64_t flags = type->flags & ~ignored_flags;

	return d2c_hash_step(d2c_hash_step(type->size, type->name),
			     (uint64_t)type->detail << 32 | flags << 16 | type->kind);
}

static inline bool d2c_outlines_equal(const struct d2c_type *a, const struct d2c_item *a_items,
				      const struct d2c_type *b, const struct d2c_item *b_items,
				      unsigned ignored_flags)
{
	if (a->kind != b->kind || a->name != b->name || a->size != b->size ||
	    a->detail != b->detail || a->item_count != b->item_count ||
	    ((a->flags ^ b->flags) & ~ignored_flags))
		return false;
	for (uint32_t i = 0; i < a->item_count; i++)
		if (a_items[i].name != b_items[i].name || a_items[i].value != b_items[i].value)
			return false;
	return true;
}
