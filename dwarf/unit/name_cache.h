/*
 * In a relocatable object each unit has its own copy of every string, so offsets tell nothing of
 * what repeats. There, a tree's keys are replaced by pooled ones before it is interned, through a
 * thread's cache of the names that it has met.
 *
 * Units include the same headers, so the cache keeps names in the order in which they came, and
 * guesses that they will again. A right guess costs one comparison of texts, and no hash.
 */
#pragma once

#include "dwarf/unit/tree.h"

/* A zeroed cache is empty. */
struct d2c_name_cache {
	D2C_ARRAY(uint32_t) entries; /* of varying size; the one at position 0 equals no name */
	struct d2c_table index;	     /* for when a guess is wrong */
	D2C_ARRAY(uint32_t) own; /* the entries whose names are the scan's own, not its base's */
};

/* False without memory. */
bool d2c_pool_tree_names(struct d2c_name_cache *cache, const struct d2c_keys *keys,
			 struct d2c_tree *tree);
/* Keeps only what holds for another scan whose pool has the same base. */
void d2c_name_cache_restart(struct d2c_name_cache *cache);
void d2c_name_cache_free(struct d2c_name_cache *cache);
