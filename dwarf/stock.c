#include "dwarf/stock.h"

#include "dwarf/intern/memo.h"

#include <stdlib.h>

/* Each file pays a little for all that a stock has, and a large one falls out of the cache. */
enum {
	MOST_SHAPES = 20 * 1024,
	MOST_ITEMS = 4 * MOST_SHAPES,
	MOST_NAMES = 2 * MOST_SHAPES,
	MOST_MEMO_BLOCKS = 384, /* each scan starts one */
};

struct d2c_stocks {
	pthread_mutex_t lock;
	D2C_ARRAY(struct d2c_stock *) idle;
};

static void free_stock(struct d2c_stock *stock)
{
	d2c_memo_free(stock->memo);
	free(stock->memo);
	d2c_shapes_free(&stock->shapes);
	d2c_names_free(&stock->names);
	free(stock);
}

struct d2c_stocks *d2c_stocks_new(void)
{
	struct d2c_stocks *stocks = malloc(sizeof(*stocks));

	if (stocks)
		*stocks = (struct d2c_stocks){ .lock = PTHREAD_MUTEX_INITIALIZER };
	return stocks;
}

void d2c_stocks_free(struct d2c_stocks *stocks)
{
	if (!stocks)
		return;
	for (size_t i = 0; i < stocks->idle.count; i++)
		free_stock(stocks->idle.at[i]);
	free((void *)stocks->idle.at);
	free(stocks);
}

struct d2c_stock *d2c_stock_take(struct d2c_stocks *stocks, const struct d2c_names *base,
				 unsigned pointer_size)
{
	struct d2c_stock *stock;

	if (!stocks)
		return NULL;
	pthread_mutex_lock(&stocks->lock);
	stock = stocks->idle.count ? stocks->idle.at[--stocks->idle.count] : NULL;
	pthread_mutex_unlock(&stocks->lock);
	if (stock && stock->names.base == base &&
	    stock->shapes.graph.pointer_size == pointer_size) {
		d2c_shapes_forget_units(&stock->shapes);
		return stock;
	}
	if (stock)
		free_stock(stock);
	stock = calloc(1, sizeof(*stock));
	if (!stock || !(stock->memo = calloc(1, sizeof(*stock->memo)))) {
		free(stock);
		return NULL;
	}
	stock->home = stocks;
	d2c_names_init(&stock->names, base);
	d2c_shapes_init(&stock->shapes, &stock->names, pointer_size);
	stock->shapes.is_kept = true;
	return stock;
}

static bool is_worth_keeping(const struct d2c_stock *stock)
{
	const struct d2c_graph *graph = &stock->shapes.graph;

	return stock->shapes.is_kept && graph->types.count < MOST_SHAPES &&
	       graph->items.count < MOST_ITEMS && stock->names.entries.count < MOST_NAMES &&
	       stock->memo->blocks.count < MOST_MEMO_BLOCKS;
}

void d2c_stock_give_back(struct d2c_stock *stock)
{
	bool kept;

	if (!stock)
		return;
	pthread_mutex_lock(&stock->home->lock);
	kept = is_worth_keeping(stock) && D2C_PUSH(&stock->home->idle, stock);
	pthread_mutex_unlock(&stock->home->lock);
	if (!kept)
		free_stock(stock);
}
