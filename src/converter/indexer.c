#include "converter/indexer.h"

#include <pthread.h>
#include <stdlib.h>

struct d2c_indexer {
	const struct d2c_graph *parent;
	pthread_t thread;
	bool has_thread;

	pthread_mutex_t lock;
	struct d2c_parent_index *index;
};

const struct d2c_parent_index *d2c_indexer_wait(struct d2c_indexer *indexer, struct d2c_error *err)
{
	pthread_mutex_lock(&indexer->lock);

	bool ok = indexer->index || d2c_parent_index_new(indexer->parent, &indexer->index, err);

	pthread_mutex_unlock(&indexer->lock);
	return ok ? indexer->index : NULL;
}

/* If this fails, or never starts, whoever needs the index tries again and gets the error. */
static void *work_ahead(void *indexer)
{
	struct d2c_error ignored;

	d2c_indexer_wait(indexer, &ignored);
	return NULL;
}

struct d2c_indexer *d2c_indexer_new(const struct d2c_graph *parent, bool in_background)
{
	struct d2c_indexer *indexer = malloc(sizeof(*indexer));

	if (!indexer)
		return NULL;
	*indexer = (struct d2c_indexer){ .parent = parent, .lock = PTHREAD_MUTEX_INITIALIZER };
	indexer->has_thread =
		in_background && pthread_create(&indexer->thread, NULL, work_ahead, indexer) == 0;
	return indexer;
}

void d2c_indexer_free(struct d2c_indexer *indexer)
{
	if (!indexer)
		return;
	if (indexer->has_thread)
		pthread_join(indexer->thread, NULL);
	d2c_parent_index_free(indexer->index);
	free(indexer);
}
