/* A map from 64-bit keys to 32-bit values. A zeroed map is empty. */
#pragma once

#include "support/array.h"
#include "support/table.h"

struct d2c_map_entry {
	uint64_t key;
	uint32_t value;
};

struct d2c_map {
	struct d2c_table index;
	D2C_ARRAY(struct d2c_map_entry) entries; /* in the order of insertion */
};

/* The key's value, or 0 if it has none. */
uint32_t d2c_map_get(const struct d2c_map *map, uint64_t key);
/* Where the key's value lies until the next insertion; a new key's is 0. NULL without memory. */
uint32_t *d2c_map_slot(struct d2c_map *map, uint64_t key);
/* False without memory. */
bool d2c_map_set(struct d2c_map *map, uint64_t key, uint32_t value);
void d2c_map_free(struct d2c_map *map);
