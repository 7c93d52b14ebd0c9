/*
 * A stock is the names, shapes and memo that the scan of one file leaves to that of the next.
 * A kernel's modules include the same headers, so most of their records are then met, not made.
 *
 * - A stock changes no result. To a scan it is as if another thread had read later units first:
 *   shapes are ordered by where this file has them, and those that it lacks are ignored.
 * - A stock has one user at a time. It is dropped once it is large, has a knot, or has a record
 *   with a key that means something only in its file.
 */
#pragma once

#include "graph/shapes.h"

struct d2c_stock {
	struct d2c_stocks *home;
	struct d2c_names names;
	struct d2c_shapes shapes;
	struct d2c_memo *memo;
};

/* The stocks that are idle. Threads may share it. Without memory NULL, which has none to give. */
struct d2c_stocks *d2c_stocks_new(void);
void d2c_stocks_free(struct d2c_stocks *stocks);

/* One that may be empty, or NULL. Its names extend `base`, which must not grow any more. */
struct d2c_stock *d2c_stock_take(struct d2c_stocks *stocks, const struct d2c_names *base,
				 unsigned pointer_size);
/* Once its names are no longer used. Accepts NULL. */
void d2c_stock_give_back(struct d2c_stock *stock);
