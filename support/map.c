#include "support/map.h"

#include "support/hash.h"

#include <stdlib.h>

static struct d2c_map_entry *find(const struct d2c_map *map, uint64_t key, struct d2c_probe *probe)
{
	uint32_t id;

	*probe = d2c_table_probe(&map->index, d2c_hash_finish(d2c_hash_step(0, key)));
	while ((id = d2c_probe_next(probe)))
		if (map->entries.at[id - 1].key == key)
			return &map->entries.at[id - 1];
	return NULL;
}

uint32_t d2c_map_get(const struct d2c_map *map, uint64_t key)
{
	struct d2c_probe probe;
	const struct d2c_map_entry *entry = find(map, key, &probe);

	return entry ? entry->value : 0;
}

uint32_t *d2c_map_slot(struct d2c_map *map, uint64_t key)
{
	struct d2c_map_entry *entry;
	struct d2c_probe probe;

	if (!d2c_table_reserve(&map->index, map->entries.count + 1))
		return NULL;
	entry = find(map, key, &probe);
	if (entry)
		return &entry->value;
	if (!D2C_PUSH(&map->entries, (struct d2c_map_entry){ key, 0 }))
		return NULL;
	d2c_table_insert(&map->index, &probe, (uint32_t)map->entries.count);
	return &map->entries.at[map->entries.count - 1].value;
}

bool d2c_map_set(struct d2c_map *map, uint64_t key, uint32_t value)
{
	uint32_t *slot = d2c_map_slot(map, key);

	if (slot)
		*slot = value;
	return slot != NULL;
}

void d2c_map_free(struct d2c_map *map)
{
	d2c_table_free(&map->index);
	free(map->entries.at);
	*map = (struct d2c_map){ 0 };
}
