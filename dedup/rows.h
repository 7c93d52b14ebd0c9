/* A set of rows of numbers, of any widths, numbered from 1 in the order of their addition. */
#pragma once

#include "support/array.h"
#include "support/table.h"

/* A zeroed set is empty. */
struct d2c_rows {
	D2C_ARRAY(uint32_t) cells;
	D2C_ARRAY(size_t) ends;
	struct d2c_table index;
	uint32_t last; /* the number last given: the next row is often the same */
};

/* Room to write a row for d2c_rows_add(). Pointers to rows go stale. NULL without memory. */
uint32_t *d2c_rows_draft(struct d2c_rows *rows, size_t width);
/* The number of the row that equals the draft, which is added if there is none. */
uint32_t d2c_rows_add(struct d2c_rows *rows, size_t width);
void d2c_rows_free(struct d2c_rows *rows);

static inline uint32_t *d2c_row(const struct d2c_rows *rows, uint32_t number)
{
	return rows->cells.at + (number > 1 ? rows->ends.at[number - 2] : 0);
}
