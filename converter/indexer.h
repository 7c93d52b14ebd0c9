/*
 * A parent's index, which is made once: on a thread of its own while the first child is scanned,
 * or else by the first caller who needs it.
 */
#pragma once

#include "dedup/subtract.h"

struct d2c_indexer;

/* `parent` outlives the indexer. NULL without memory. */
struct d2c_indexer *d2c_indexer_new(const struct d2c_graph *parent, bool in_background);
/* Waits for the index, which the indexer owns. NULL on failure. Threads may call this at once. */
const struct d2c_parent_index *d2c_indexer_wait(struct d2c_indexer *indexer, struct d2c_error *err);
/* Accepts NULL. */
void d2c_indexer_free(struct d2c_indexer *indexer);
