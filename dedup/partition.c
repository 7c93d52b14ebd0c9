#include "dedup/partition.h"

#include <stdlib.h>

/* A range of `members`, with the marked nodes at its front. */
struct block {
	uint32_t start, size, marked;
	bool follows;
};

/* Arcs are linked by their number, which is their index plus one. */
struct links {
	uint32_t same_target, same_label;
};

struct stack {
	uint32_t *at;
	uint32_t count;
};

struct refiner {
	struct d2c_partition *partition;
	struct block *blocks;
	uint32_t *members;
	uint32_t *position;  /* by node: where it is in `members` */
	uint32_t *last_into; /* by node */
	uint32_t *last_with; /* by label: among the arcs into the current splitter */
	struct links *links;
	struct stack splitters, labels, touched_blocks;
};

bool d2c_partition_init(struct d2c_partition *partition, uint32_t node_count)
{
	*partition = (struct d2c_partition){
		.node_count = node_count,
		.block_of = calloc((size_t)node_count + 1, sizeof(*partition->block_of)),
		.follower = calloc((size_t)node_count + 1, sizeof(*partition->follower)),
	};
	return partition->block_of && partition->follower;
}

void d2c_partition_free(struct d2c_partition *partition)
{
	free(partition->block_of);
	free(partition->follower);
	free(partition->arcs.at);
}

static void push(struct stack *stack, uint32_t value)
{
	stack->at[stack->count++] = value;
}

static void place(struct refiner *r, uint32_t node, uint32_t position)
{
	r->members[position] = node;
	r->position[node] = position;
}

static void lay_out_blocks(struct refiner *r)
{
	const struct d2c_partition *partition = r->partition;
	uint32_t end = 0;

	for (uint32_t node = 0; node < partition->node_count; node++)
		r->blocks[partition->block_of[node]].size++;
	for (uint32_t block = 1; block <= partition->block_count; block++) {
		end += r->blocks[block].size;
		r->blocks[block].start = end;
		r->blocks[partition->follower[block]].follows = true;
	}
	for (uint32_t node = 0; node < partition->node_count; node++)
		place(r, node, --r->blocks[partition->block_of[node]].start);
	for (uint32_t block = 1; block <= partition->block_count; block++)
		if (!r->blocks[block].follows)
			push(&r->splitters, block);
}

static void link_arcs(struct refiner *r)
{
	for (uint32_t arc = 1; arc <= r->partition->arcs.count; arc++) {
		uint32_t *last = &r->last_into[r->partition->arcs.at[arc - 1].to];

		r->links[arc].same_target = *last;
		*last = arc;
	}
}

static void gather_arcs_into(struct refiner *r, const struct block *block)
{
	for (uint32_t i = block->start; i < block->start + block->size; i++) {
		for (uint32_t arc = r->last_into[r->members[i]]; arc;
		     arc = r->links[arc].same_target) {
			uint32_t label = r->partition->arcs.at[arc - 1].label;

			if (!r->last_with[label])
				push(&r->labels, label);
			r->links[arc].same_label = r->last_with[label];
			r->last_with[label] = arc;
		}
	}
}

static void mark(struct refiner *r, uint32_t node)
{
	struct block *block = &r->blocks[r->partition->block_of[node]];
	uint32_t front = block->start + block->marked;

	if (block->marked++ == 0)
		push(&r->touched_blocks, r->partition->block_of[node]);
	place(r, r->members[front], r->position[node]);
	place(r, node, front);
}

/* The smaller part becomes a new block, so that a node is in a splitter at most log n times. */
static void divide(struct refiner *r, uint32_t number)
{
	struct d2c_partition *partition = r->partition;
	struct block *block = &r->blocks[number];
	struct block front = { .start = block->start, .size = block->marked };
	struct block back = { .start = front.start + front.size, .size = block->size - front.size };
	struct block smaller = front.size < back.size ? front : back;

	*block = front.size < back.size ? back : front;
	if (!smaller.size)
		return;
	r->blocks[++partition->block_count] = smaller;
	for (uint32_t i = smaller.start; i < smaller.start + smaller.size; i++)
		partition->block_of[r->members[i]] = partition->block_count;
	push(&r->splitters, partition->block_count);
	if (partition->follower[number])
		push(&r->splitters, partition->follower[number]);
	partition->follower[number] = 0;
}

static void divide_users_of(struct refiner *r, uint32_t splitter)
{
	gather_arcs_into(r, &r->blocks[splitter]);
	gather_arcs_into(r, &r->blocks[r->partition->follower[splitter]]);
	while (r->labels.count > 0) {
		uint32_t *last = &r->last_with[r->labels.at[--r->labels.count]];

		for (; *last; *last = r->links[*last].same_label)
			mark(r, r->partition->arcs.at[*last - 1].from);
		while (r->touched_blocks.count > 0)
			divide(r, r->touched_blocks.at[--r->touched_blocks.count]);
	}
}

static size_t count_labels(const struct d2c_partition *partition)
{
	uint32_t highest = 0;

	for (size_t i = 0; i < partition->arcs.count; i++)
		highest = D2C_MAX(highest, partition->arcs.at[i].label);
	return (size_t)highest + 1;
}

bool d2c_partition_refine(struct d2c_partition *partition)
{
	size_t nodes = (size_t)partition->node_count + 1, labels = count_labels(partition);
	uint32_t *by_node = calloc(5 * nodes, sizeof(*by_node));
	uint32_t *by_label = calloc(2 * labels, sizeof(*by_label));
	struct block *blocks = calloc(nodes, sizeof(*blocks));
	struct links *links = calloc(partition->arcs.count + 1, sizeof(*links));
	bool ok = by_node && by_label && blocks && links;

	if (ok) {
		struct refiner r = {
			.partition = partition,
			.blocks = blocks,
			.links = links,
			.members = by_node,
			.position = by_node + nodes,
			.last_into = by_node + 2 * nodes,
			.splitters.at = by_node + 3 * nodes,
			.touched_blocks.at = by_node + 4 * nodes,
			.last_with = by_label,
			.labels.at = by_label + labels,
		};

		lay_out_blocks(&r);
		link_arcs(&r);
		while (r.splitters.count > 0)
			divide_users_of(&r, r.splitters.at[--r.splitters.count]);
	}
	free(by_node);
	free(by_label);
	free(blocks);
	free(links);
	return ok;
}
