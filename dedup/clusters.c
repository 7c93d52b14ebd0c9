#include "dedup/clusters.h"

#include "support/map.h"

#include <stdlib.h>

/*
 * Trying every cluster would be quadratic. A row tries this many from the start, and as many later
 * ones that share a cell with it. A miss costs an extra type, never a wrong one.
 */
#define MAX_TRIES 32

struct entry {
	uint32_t first_cell, wildcards, number;
};

struct clustering {
	struct d2c_rows *rows;
	size_t width;
	/* Among the rows with the current first cell: the earliest leaders. */
	uint32_t early[MAX_TRIES];
	size_t early_count;
	/* From a first cell and another cell's value to the first later leader with both. */
	struct d2c_map late;
};

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->first_cell != b->first_cell)
		return a->first_cell < b->first_cell ? -1 : 1;
	if (a->wildcards != b->wildcards)
		return a->wildcards < b->wildcards ? -1 : 1;
	return (a->number > b->number) - (a->number < b->number);
}

static struct entry *sorted_entries(const struct d2c_rows *rows, size_t width)
{
	struct entry *entries = calloc(rows->ends.count + 1, sizeof(*entries));

	if (!entries)
		return NULL;
	for (uint32_t i = 0; i < rows->ends.count; i++) {
		const uint32_t *row = d2c_row(rows, i + 1);

		entries[i] = (struct entry){ .first_cell = row[0], .number = i + 1 };
		for (size_t cell = 1; cell < width; cell++)
			entries[i].wildcards += !row[cell];
	}
	qsort(entries, rows->ends.count, sizeof(*entries), compare_entries);
	return entries;
}

static bool try_to_join(const struct clustering *c, const uint32_t *row, uint32_t leader)
{
	uint32_t *cluster = d2c_row(c->rows, leader);

	for (size_t cell = 1; cell < c->width; cell++)
		if (row[cell] && cluster[cell] && row[cell] != cluster[cell])
			return false;
	for (size_t cell = 1; cell < c->width; cell++)
		cluster[cell] |= row[cell];
	return true;
}

static uint64_t late_key(const uint32_t *row, size_t cell)
{
	return (uint64_t)row[0] << 32 | row[cell];
}

/* The leader of the cluster that the row has joined, or 0. */
static uint32_t join(const struct clustering *c, const uint32_t *row)
{
	size_t tries = 0;

	for (size_t i = 0; i < c->early_count; i++)
		if (try_to_join(c, row, c->early[i]))
			return c->early[i];
	for (size_t cell = 1; cell < c->width && tries < MAX_TRIES; cell++) {
		uint32_t leader = row[cell] ? d2c_map_get(&c->late, late_key(row, cell)) : 0;

		if (leader && try_to_join(c, row, leader))
			return leader;
		tries += leader != 0;
	}
	return 0;
}

static bool add_leader(struct clustering *c, uint32_t number)
{
	if (c->early_count < MAX_TRIES) {
		c->early[c->early_count++] = number;
		return true;
	}
	for (size_t cell = 1; cell < c->width; cell++) {
		uint32_t *leader = d2c_map_slot(&c->late, late_key(d2c_row(c->rows, number), cell));

		if (!leader)
			return false;
		if (!*leader)
			*leader = number;
	}
	return true;
}

bool d2c_cluster_rows(struct d2c_rows *rows, size_t width, uint32_t *leaders)
{
	struct clustering c = { .rows = rows, .width = width };
	struct entry *entries = sorted_entries(rows, width);
	bool ok = entries != NULL;

	for (size_t i = 0; ok && i < rows->ends.count; i++) {
		uint32_t number = entries[i].number;

		if (i > 0 && entries[i].first_cell != entries[i - 1].first_cell)
			c.early_count = 0;
		/* Distinct rows without wildcards always contradict each other. */
		leaders[number] = entries[i].wildcards ? join(&c, d2c_row(rows, number)) : 0;
		if (!leaders[number]) {
			leaders[number] = number;
			ok = add_leader(&c, number);
		}
	}
	free(entries);
	d2c_map_free(&c.late);
	return ok;
}
