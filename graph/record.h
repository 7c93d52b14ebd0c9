/* The identity of a record: its fields and items, with edges compared as numbers. */
#pragma once

#include "graph/type.h"
#include "support/hash.h"

#include <string.h>

static inline uint64_t d2c_hash_item(uint64_t state, const struct d2c_item *item)
{
	/* The inner step does not wait for `state`, so items hash in parallel. */
	return d2c_hash_step(state, d2c_hash_step(0, (uint64_t)item->type << 32 | item->name) +
					    item->value);
}

static inline uint32_t d2c_record_hash(const struct d2c_type *type, const struct d2c_item *items)
{
	uint64_t state =
		d2c_hash_step(type->size, (uint64_t)type->detail << 32 |
						  (uint32_t)type->flags << 16 | type->kind);

	state = d2c_hash_step(state, (uint64_t)type->ref << 32 | type->name);
	for (uint32_t i = 0; i < type->item_count; i++)
		state = d2c_hash_item(state, &items[i]);
	return d2c_hash_finish(state);
}

static inline bool d2c_records_equal(const struct d2c_type *a, const struct d2c_item *a_items,
				     const struct d2c_type *b, const struct d2c_item *b_items)
{
	return memcmp(a, b, offsetof(struct d2c_type, first_item)) == 0 &&
	       (!a->item_count || memcmp(a_items, b_items, a->item_count * sizeof(*a_items)) == 0);
}
