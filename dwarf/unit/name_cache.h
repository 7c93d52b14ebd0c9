/*
 * In a relocatable object each unit has its own copy of every string, so offsets tell nothing of
 * what repeats. There, a tree's keys are replaced by pooled ones before it is interned, through a
 * thread's cache of the short names that it has met.
 */
#pragma once

#include "dwarf/unit/tree.h"

/* A zeroed cache is empty. */
struct d2c_name_cache {
	struct d2c_cached_name *slots;
	uint32_t mask;
	D2C_ARRAY(uint32_t) own_slots; /* those whose names are the scan's own, not its base's */
};

/* False without memory. */
bool d2c_pool_tree_names(struct d2c_name_cache *cache, const struct d2c_keys *keys,
			 struct d2c_tree *tree);
/* Keeps only what holds for another scan whose pool has the same base. */
void d2c_name_cache_restart(struct d2c_name_cache *cache);
void d2c_name_cache_free(struct d2c_name_cache *cache);
