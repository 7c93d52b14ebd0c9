/*
 * Partition refinement by Hopcroft's rule, in O(arcs * log nodes).
 *
 * - Blocks only divide. In the end two nodes of a block have, for each label, arcs into one block,
 *   or neither has an arc. No coarser result has that property.
 * - A block may have a follower: another block, which counts as part of it until it first divides.
 *   That is how a forward stands for its definitions for as long as they are all alike.
 */
#pragma once

#include "support/array.h"

#include <stdint.h>

/* A node has at most one arc with each label. */
struct d2c_arc {
	uint32_t from, label, to;
};

/* Nodes are numbered from 0, and blocks from 1. */
struct d2c_partition {
	uint32_t node_count, block_count;
	uint32_t *block_of; /* by node */
	uint32_t *follower; /* by block, with room for `node_count` blocks; 0 for none */
	D2C_ARRAY(struct d2c_arc) arcs;
};

/* One block for each node is allowed for, and all is zero. False without memory. */
bool d2c_partition_init(struct d2c_partition *partition, uint32_t node_count);
/* False without memory. */
bool d2c_partition_refine(struct d2c_partition *partition);
void d2c_partition_free(struct d2c_partition *partition);
