#include "dwarf/intern/descent.h"

#include "dwarf/unit/codes.h"

static bool fail_at_node(const struct d2c_interner *interner, const struct d2c_node *node,
			 const char *cause)
{
	const struct d2c_tree *tree = interner->tree;

	if (!tree->unit)
		return d2c_fail(interner->err, "a type that another unit uses %s", cause);
	if (node->handle < tree->unit->size)
		return d2c_fail_in_unit(interner->err, tree->unit, node->handle, "the type %s",
					cause);
	return d2c_fail_in_unit(interner->err, tree->unit, 0, "a type that the unit uses %s",
				cause);
}

static d2c_handle *edge_of(const struct d2c_tree *tree, struct d2c_node *node, uint32_t edge)
{
	return edge ? &tree->items.at[node->type.first_item + edge - 1].type : &node->type.ref;
}

static bool push(struct d2c_interner *interner, struct d2c_node *node)
{
	size_t depth = interner->stack.count;
	struct d2c_open_node open = { .node = (uint32_t)(node - interner->tree->nodes.at) };

	open.aggregates = (depth ? interner->stack.at[depth - 1].aggregates : 0) +
			  d2c_is_aggregate(node->type.kind);
	node->open_depth = (uint32_t)depth + 1;
	return D2C_PUSH(&interner->stack, open) || d2c_fail_memory(interner->err);
}

/* Go's `type state func() state` has no counterpart in C, so its inner use becomes opaque. */
static bool break_cycle(struct d2c_interner *interner, const struct d2c_open_node *top,
			const struct d2c_node *target)
{
	struct d2c_tree *tree = interner->tree;
	struct d2c_type opaque = { D2C_OPAQUE, .name = target->type.name };
	d2c_handle handle;

	if (tree->facts.language != DW_LANG_Go || !tree->unit)
		return fail_at_node(interner, target, "is defined in terms of itself");
	opaque.size = tree->unit->address_size;
	handle = d2c_tree_synthesise(tree, &opaque);
	*edge_of(tree, &tree->nodes.at[top->node], top->next_edge) = handle;
	return handle || d2c_fail_memory(interner->err);
}

/* The top node refers to `target`, which is still open: the cycle needs an id before its record. */
static bool open_knot(struct d2c_interner *interner, const struct d2c_node *target)
{
	const struct d2c_open_node *top = &interner->stack.at[interner->stack.count - 1];
	struct d2c_open_node *open = &interner->stack.at[target->open_depth - 1];
	const struct d2c_node *nodes = interner->tree->nodes.at;

	if (top->aggregates == open->aggregates && !d2c_is_aggregate(target->type.kind))
		return break_cycle(interner, top, target);
	/* An alias has no record: it takes the id of what it is waiting for. */
	while (nodes[open->node].type.kind == D2C_NODE_ALIAS)
		open++;
	if (!open->knot)
		open->knot = d2c_memo_open_knot(&interner->memo, interner->seen++);
	if (!open->knot)
		return d2c_fail_memory(interner->err);
	d2c_settle_node(interner, target, open->knot);
	return true;
}

static bool close_top(struct d2c_interner *interner)
{
	struct d2c_open_node top = interner->stack.at[--interner->stack.count];
	struct d2c_node *node = &interner->tree->nodes.at[top.node];

	node->open_depth = 0;
	return d2c_intern_ready_node(interner, node, top.knot);
}

/* Follows the top node's next edge that does not lead to a shape yet, or else closes the node. */
static bool step(struct d2c_interner *interner, bool close_bottom)
{
	const struct d2c_tree *tree = interner->tree;
	struct d2c_open_node *top = &interner->stack.at[interner->stack.count - 1];
	struct d2c_node *node = &tree->nodes.at[top->node];

	for (; top->next_edge <= node->type.item_count; top->next_edge++) {
		d2c_handle handle = *edge_of(tree, node, top->next_edge);
		struct d2c_node *target = d2c_tree_node(tree, handle);

		if (tree->index.at[handle] & D2C_INDEX_SHAPE)
			continue;
		if (!target)
			return fail_at_node(interner, node,
					    "refers to something that is not a type");
		return target->open_depth ? open_knot(interner, target) : push(interner, target);
	}
	if (close_bottom || interner->stack.count > 1)
		return close_top(interner);
	node->open_depth = 0;
	interner->stack.count = 0;
	return true;
}

bool d2c_descend(struct d2c_interner *interner, uint32_t position, bool itself)
{
	interner->stack.count = 0;
	if (!push(interner, &interner->tree->nodes.at[position]))
		return false;
	while (interner->stack.count)
		if (!step(interner, itself))
			return false;
	return true;
}
