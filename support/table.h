/*
 * An open-addressing index from a hash to the non-zero ids that have it. The caller owns the
 * records and compares them. A zeroed table is empty.
 *
 *	if (!d2c_table_reserve(&table, table.count + 1)) ...
 *	struct d2c_probe probe = d2c_table_probe(&table, hash);
 *	while ((id = d2c_probe_next(&probe)))
 *		if (equal(id)) return id;
 *	d2c_table_insert(&table, &probe, new_id);
 *
 * Threads may probe while another adds, if the table grows only by d2c_table_reserve_peeked().
 * They may then miss an id: see peek.h.
 */
#pragma once

#include "support/peek.h"
#include "support/prefetch.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct d2c_bucket {
	uint32_t hash, id;
};

struct d2c_table {
	struct d2c_bucket *slots;
	uint32_t mask;
	uint32_t count, limit;
};

struct d2c_probe {
	const struct d2c_bucket *slots;
	uint32_t mask, position, hash;
};

bool d2c_table_grow(struct d2c_table *table, size_t wanted, d2c_outgrown_list *outgrown);
/* Empties the table and keeps its memory unless that is far too much. */
void d2c_table_clear(struct d2c_table *table);
void d2c_table_free(struct d2c_table *table);

/* Makes room for `wanted` ids in all. False, with the table unchanged, without memory. */
static inline bool d2c_table_reserve_peeked(struct d2c_table *table, size_t wanted,
					    d2c_outgrown_list *outgrown)
{
	return wanted <= table->limit || d2c_table_grow(table, wanted, outgrown);
}

static inline bool d2c_table_reserve(struct d2c_table *table, size_t wanted)
{
	return d2c_table_reserve_peeked(table, wanted, NULL);
}

static inline struct d2c_probe d2c_table_probe(const struct d2c_table *table, uint32_t hash)
{
	static const struct d2c_bucket no_slots[1];
	/* In this order, the slots are never fewer than the mask says. */
	uint32_t mask = D2C_PEEK(table->mask);
	const struct d2c_bucket *slots = D2C_PEEK(table->slots);

	return (struct d2c_probe){ slots ? slots : no_slots, mask, hash, hash };
}

/* The next id with the probe's hash; 0 when there is no other. */
static inline uint32_t d2c_probe_next(struct d2c_probe *probe)
{
	/* All are in use only if the mask is older than the slots. */
	while (probe->position - probe->hash <= probe->mask) {
		const struct d2c_bucket *slot = &probe->slots[probe->position & probe->mask];
		uint32_t id = D2C_PEEK(slot->id);

		if (!id)
			break;
		probe->position++;
		if (slot->hash == probe->hash)
			return id;
	}
	return 0;
}

/* The first id with that hash, or 0: the one whose record is worth prefetching. */
static inline uint32_t d2c_table_guess(const struct d2c_table *table, uint32_t hash)
{
	struct d2c_probe probe = d2c_table_probe(table, hash);

	return d2c_probe_next(&probe);
}

/* The probe must have ended, and room must have been reserved before it began. */
static inline void d2c_table_insert(struct d2c_table *table, const struct d2c_probe *probe,
				    uint32_t id)
{
	struct d2c_bucket *slot = &table->slots[probe->position & probe->mask];

	slot->hash = probe->hash;
	D2C_PUBLISH(slot->id, id);
	table->count++;
}

/* Adds an id without looking at those of the same hash. False without memory. */
bool d2c_table_add(struct d2c_table *table, uint32_t hash, uint32_t id);

static inline void d2c_table_prefetch(const struct d2c_table *table, uint32_t hash)
{
	struct d2c_probe probe = d2c_table_probe(table, hash);

	d2c_prefetch(&probe.slots[hash & probe.mask]);
}
