#include "dedup/rows.h"

#include "support/hash.h"

#include <stdlib.h>

uint32_t *d2c_rows_draft(struct d2c_rows *rows, size_t width)
{
	if (!D2C_RESERVE(&rows->cells, rows->cells.count + width) ||
	    !D2C_RESERVE(&rows->ends, rows->ends.count + 1) ||
	    !d2c_table_reserve(&rows->index, rows->ends.count + 1))
		return NULL;
	return rows->cells.at + rows->cells.count;
}

static bool equals_draft(const struct d2c_rows *rows, uint32_t number, size_t width)
{
	const uint32_t *row = d2c_row(rows, number), *draft = rows->cells.at + rows->cells.count;

	if (row + width != rows->cells.at + rows->ends.at[number - 1])
		return false;
	/* The draft was just stored cell by cell, which would stall the wide loads of memcmp(). */
	for (size_t cell = 0; cell < width; cell++)
		if (row[cell] != draft[cell])
			return false;
	return true;
}

static uint32_t find_or_add(struct d2c_rows *rows, size_t width)
{
	const uint32_t *draft = rows->cells.at + rows->cells.count;
	struct d2c_probe probe =
		d2c_table_probe(&rows->index, d2c_hash_bytes(draft, width * sizeof(*draft)));
	uint32_t number;

	while ((number = d2c_probe_next(&probe)))
		if (equals_draft(rows, number, width))
			return number;
	rows->cells.count += width;
	rows->ends.at[rows->ends.count++] = rows->cells.count;
	d2c_table_insert(&rows->index, &probe, (uint32_t)rows->ends.count);
	return (uint32_t)rows->ends.count;
}

uint32_t d2c_rows_add(struct d2c_rows *rows, size_t width)
{
	if (!rows->last || !equals_draft(rows, rows->last, width))
		rows->last = find_or_add(rows, width);
	return rows->last;
}

void d2c_rows_free(struct d2c_rows *rows)
{
	free(rows->cells.at);
	free(rows->ends.at);
	d2c_table_free(&rows->index);
}
