#include "converter/indexer.h"

#include "support/threads.h"

#include <stdlib.h>

struct d2c_indexer {
	const struct d2c_graph *parent;
	struct d2c_task task;
	struct d2c_parent_index *index;
	struct d2c_error failure;
};

static void make_index(void *context)
{
	struct d2c_indexer *indexer = context;

	d2c_parent_index_new(indexer->parent, &indexer->index, &indexer->failure);
}

struct d2c_indexer *d2c_indexer_new(const struct d2c_graph *parent, bool in_background)
{
	struct d2c_indexer *indexer = calloc(1, sizeof(*indexer));

	if (!indexer)
		return NULL;
	indexer->parent = parent;
	d2c_task_start(&indexer->task, make_index, indexer, in_background);
	return indexer;
}

const struct d2c_parent_index *d2c_indexer_wait(struct d2c_indexer *indexer, struct d2c_error *err)
{
	d2c_task_finish(&indexer->task);
	if (!indexer->index)
		*err = indexer->failure;
	return indexer->index;
}

void d2c_indexer_free(struct d2c_indexer *indexer)
{
	if (!indexer)
		return;
	d2c_task_end(&indexer->task);
	d2c_parent_index_free(indexer->index);
	free(indexer);
}
