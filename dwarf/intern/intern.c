/* Gives each node of a tree its shape: by a guess where it can, else by a walk of its edges. */
#include "dwarf/intern/intern.h"

#include "dwarf/unit/codes.h"
#include "support/prefetch.h"

#include <stdlib.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
	PREFETCH_DISTANCE = 6,
};

enum outcome {
	FAILED,
	DONE,
	WAITING, /* for a node that it refers to */
};

struct d2c_named_definition {
	uint32_t node;
	d2c_id stub;
};

struct d2c_open_node {
	uint32_t node;
	uint32_t next_edge;  /* 0 is `ref`, then come the items */
	uint32_t aggregates; /* on the stack, up to and with this one */
	d2c_id knot;
};

bool d2c_interner_start(struct d2c_interner *interner, struct d2c_memo *memo)
{
	interner->last_found = d2c_memo_at(memo, 0);
	interner->pointer_size = memo->keys->pointer_size;
	return d2c_memo_join(&interner->user, memo, &interner->set);
}

void d2c_interner_free(struct d2c_interner *interner)
{
	d2c_memo_user_free(&interner->user);
	d2c_shape_set_free(&interner->set);
	free(interner->owners.at);
	free(interner->uncut.at);
	free(interner->waiting.at);
	free(interner->definitions.at);
	free(interner->stack.at);
}

static enum outcome out_of_memory(const struct d2c_interner *interner)
{
	d2c_fail_memory(interner->err);
	return FAILED;
}

static inline void set_shape(struct d2c_interner *interner, const struct d2c_node *node,
			     d2c_id shape)
{
	interner->tree->index.at[node->handle] = D2C_INDEX_SHAPE | shape;
	d2c_shape_set_add(&interner->set, shape);
}

/* D2C_NAMELESS if the type's name is empty, and 0 without memory. */
ALWAYS_INLINE d2c_id stub_for(struct d2c_memo_user *user, const struct d2c_type *type)
{
	d2c_id stub = d2c_memo_stub(user->memo, type);

	if (__builtin_expect(stub && stub < user->settled, 1))
		return stub;
	if (!stub)
		stub = d2c_memo_add_stub(user, type);
	return stub == D2C_NAMELESS || d2c_memo_meet(user, stub) ? stub : 0;
}

/* For looking ahead: past the list's end, its last. */
static inline const struct d2c_node *listed_node(const struct d2c_tree *tree,
						 const d2c_node_list *list, size_t position)
{
	return &tree->nodes.at[list->at[D2C_MIN(position, list->count - 1)]];
}

/* Compares in place, with no draft and no hash. An edge that is not yet a shape matches none. */
ALWAYS_INLINE bool matches(const struct d2c_tree *tree, const struct d2c_type *type,
			   const struct d2c_memo_record *record)
{
	const struct d2c_type *held = &record->type;
	const uint32_t *index = tree->index.at;
	uint64_t difference = 0;

	/* The kind, flags and name are one word. */
	if (memcmp(held, type, offsetof(struct d2c_type, ref)) != 0 ||
	    (held->ref ^ index[type->ref]) | (held->detail ^ type->detail) |
		    (held->size ^ type->size) | (held->item_count ^ type->item_count))
		return false;
	for (size_t i = 0; i < type->item_count; i++) {
		const struct d2c_item *item = &tree->items.at[type->first_item] + i,
				      *other = &record->items[i];

		difference |= (item->name ^ other->name) | (index[item->type] ^ other->type) |
			      (item->value ^ other->value);
	}
	return !difference;
}

/* Writes the node into the memo's draft, with its edges looked up. */
static enum outcome draft_node(struct d2c_interner *interner, const struct d2c_node *node)
{
	const struct d2c_tree *tree = interner->tree;
	const uint32_t *index = tree->index.at;
	uint32_t count = node->type.item_count;
	struct d2c_memo_record *draft = d2c_memo_draft(&interner->user, count);
	uint32_t all_entries = index[node->type.ref];

	if (!draft)
		return out_of_memory(interner);
	draft->type = node->type;
	draft->type.ref = all_entries;
	for (uint32_t i = 0; i < count; i++) {
		struct d2c_item item = tree->items.at[node->type.first_item + i];

		item.type = index[item.type];
		all_entries &= item.type;
		draft->items[i] = item;
	}
	return all_entries & D2C_INDEX_SHAPE ? DONE : WAITING;
}

/* Finds the record of a node that a guess did not match, and mends the guess. */
static enum outcome search(struct d2c_interner *interner, const struct d2c_node *node,
			   uint32_t *guess, struct d2c_memo_record **record)
{
	enum outcome outcome = draft_node(interner, node);
	uint32_t position;

	if (outcome != DONE)
		return outcome;
	position = d2c_memo_find(&interner->user);
	if (!position)
		return out_of_memory(interner);
	D2C_PUBLISH(*guess, position);
	*record = d2c_memo_at(interner->user.memo, position);
	return DONE;
}

/* Gives the node's record in the memo, whose position may be the one at `guess`. */
ALWAYS_INLINE enum outcome look_up(struct d2c_interner *interner, const struct d2c_node *node,
				   uint32_t *guess, struct d2c_memo_record **record)
{
	enum outcome outcome = DONE;

	*record = d2c_memo_at(interner->user.memo, D2C_PEEK(*guess));
	if (!matches(interner->tree, &node->type, *record))
		outcome = search(interner, node, guess, record);
	if (outcome == DONE && !d2c_memo_meet(&interner->user, (*record)->shape))
		return out_of_memory(interner);
	return outcome;
}

/* Interns a node whose edges all lead to shapes already. */
ALWAYS_INLINE enum outcome try_record(struct d2c_interner *interner, const struct d2c_node *node)
{
	struct d2c_memo_record *record;
	enum outcome outcome = look_up(interner, node, &interner->last_found->successor, &record);

	if (outcome != DONE)
		return outcome;
	interner->last_found = record;
	d2c_prefetch_lines(d2c_memo_at(interner->user.memo, D2C_PEEK(record->successor)), 2);
	set_shape(interner, node, record->shape);
	return DONE;
}

static inline d2c_id *note_for(const struct d2c_interner *interner, unsigned kind, d2c_id target)
{
	return &interner->user.notes[target].derived[kind == D2C_CONST];
}

/* The same for a pointer or a const, which its target's notes give without a search. */
ALWAYS_INLINE enum outcome try_derived(struct d2c_interner *interner, const struct d2c_node *node)
{
	uint32_t target = interner->tree->index.at[node->type.ref];
	d2c_id shape, *note;

	if (!(target & D2C_INDEX_SHAPE))
		return WAITING;
	if (__builtin_expect(node->type.size & ~(uint64_t)interner->pointer_size, 0))
		return try_record(interner, node);
	note = note_for(interner, node->type.kind, target & ~D2C_INDEX_SHAPE);
	shape = D2C_PEEK(*note);
	if (!shape) {
		if (draft_node(interner, node) != DONE ||
		    !(shape = d2c_memo_share(&interner->user, 0)))
			return out_of_memory(interner);
		D2C_PUBLISH(*note, shape);
	}
	if (!d2c_memo_meet(&interner->user, shape))
		return out_of_memory(interner);
	set_shape(interner, node, shape);
	return DONE;
}

/* Functions' signatures are many, and each comes only a few times, so the memo keeps none. */
static enum outcome try_signature(struct d2c_interner *interner, const struct d2c_node *node)
{
	enum outcome outcome = draft_node(interner, node);
	d2c_id shape;

	if (outcome != DONE)
		return outcome;
	shape = d2c_memo_share(&interner->user, 0);
	if (!shape || !d2c_memo_meet(&interner->user, shape))
		return out_of_memory(interner);
	set_shape(interner, node, shape);
	return DONE;
}

ALWAYS_INLINE enum outcome try_node(struct d2c_interner *interner, const struct d2c_node *node)
{
	uint32_t *index = interner->tree->index.at;

	if (node->type.kind == D2C_POINTER || node->type.kind == D2C_CONST)
		return try_derived(interner, node);
	if (node->type.flags & D2C_SIGNATURE)
		return try_signature(interner, node);
	if (node->type.kind != D2C_NODE_ALIAS)
		return try_record(interner, node);
	if (!(index[node->type.ref] & D2C_INDEX_SHAPE))
		return WAITING;
	index[node->handle] = index[node->type.ref];
	return DONE;
}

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

	if (tree->root.language != DW_LANG_Go || !tree->unit)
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
		open->knot = d2c_memo_open_knot(&interner->user);
	if (!open->knot || !d2c_memo_meet(&interner->user, open->knot))
		return d2c_fail_memory(interner->err);
	set_shape(interner, target, open->knot);
	return true;
}

static bool close_top(struct d2c_interner *interner)
{
	struct d2c_open_node top = interner->stack.at[--interner->stack.count];
	struct d2c_node *node = &interner->tree->nodes.at[top.node];

	node->open_depth = 0;
	if (!top.knot)
		return try_node(interner, node) == DONE;
	if (draft_node(interner, node) != DONE || !d2c_memo_share(&interner->user, top.knot))
		return d2c_fail_memory(interner->err);
	set_shape(interner, node, top.knot);
	return true;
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

/* Interns all that the node reaches, and with `itself` the node too. The stack is our own. */
static bool descend(struct d2c_interner *interner, uint32_t position, bool itself)
{
	interner->stack.count = 0;
	if (!push(interner, &interner->tree->nodes.at[position]))
		return false;
	while (interner->stack.count)
		if (!step(interner, itself))
			return false;
	return true;
}

/* Gives each named definition and forward its stub, and lists the definitions. */
static bool cut_at_names(struct d2c_interner *interner)
{
	const d2c_node_list named = interner->tree->classes[D2C_NAMED_NODES];
	struct d2c_node *nodes = interner->tree->nodes.at;
	size_t definitions = 0;

	interner->uncut.count = 0;
	if (!D2C_RESERVE(&interner->definitions, named.count) ||
	    !D2C_RESERVE(&interner->uncut, named.count))
		return d2c_fail_memory(interner->err);
	for (size_t i = 0; i < named.count; i++) {
		const struct d2c_type *ahead =
			&listed_node(interner->tree, &named, i + PREFETCH_DISTANCE)->type;
		struct d2c_node *node = &nodes[named.at[i]];
		d2c_id stub;

		/* Its record is not the stub that its name's definitions have. */
		if (node->type.kind == D2C_FORWARD && node->type.flags & D2C_PRIVATE) {
			if (try_record(interner, node) != DONE)
				return false;
			continue;
		}
		if (node->marks & D2C_MARK_LOCAL && node->type.kind != D2C_FORWARD)
			node->type.flags |= D2C_LOCAL;
		d2c_table_prefetch(&interner->user.memo->stubs, d2c_scramble(ahead->name));
		stub = stub_for(&interner->user, &node->type);
		if (!stub)
			return d2c_fail_memory(interner->err);
		if (stub == D2C_NAMELESS || node->marks & D2C_MARK_APART) {
			interner->uncut.at[interner->uncut.count++] = named.at[i];
			continue;
		}
		d2c_prefetch(&interner->user.notes[stub]);
		interner->has_namesakes |=
			d2c_shape_set_has(&interner->set, stub) & (node->type.kind != D2C_FORWARD);
		set_shape(interner, node, stub);
		interner->definitions.at[definitions] =
			(struct d2c_named_definition){ named.at[i], stub };
		definitions += node->type.kind != D2C_FORWARD;
	}
	interner->definitions.count = definitions;
	return true;
}

/* Interns the pointers and consts whose targets are known, and lists the rest. */
static bool intern_ready_derived(struct d2c_interner *interner)
{
	const d2c_node_list derived = interner->tree->classes[D2C_DERIVED_NODES];
	size_t waiting = 0;

	if (!D2C_RESERVE(&interner->waiting, derived.count))
		return d2c_fail_memory(interner->err);
	for (size_t i = 0; i < derived.count; i++) {
		enum outcome outcome =
			try_derived(interner, &interner->tree->nodes.at[derived.at[i]]);

		if (outcome == FAILED)
			return false;
		interner->waiting.at[waiting] = derived.at[i];
		waiting += outcome == WAITING;
	}
	interner->waiting.count = waiting;
	return true;
}

static inline bool intern_listed(struct d2c_interner *interner, const d2c_node_list *list)
{
	const struct d2c_tree *tree = interner->tree;

	for (size_t i = 0; i < list->count; i++) {
		const struct d2c_node *node = &tree->nodes.at[list->at[i]];
		enum outcome outcome;

		d2c_prefetch(listed_node(tree, list, i + PREFETCH_DISTANCE));
		d2c_prefetch(
			&tree->index
				 .at[listed_node(tree, list, i + PREFETCH_DISTANCE / 2)->handle]);
		if (tree->index.at[node->handle] & D2C_INDEX_SHAPE ||
		    node->marks & D2C_MARK_ON_DEMAND)
			continue;
		outcome = try_node(interner, node);
		if (outcome == FAILED ||
		    (outcome == WAITING && !descend(interner, list->at[i], true)))
			return false;
	}
	return true;
}

static bool intern_uncut_nodes(struct d2c_interner *interner)
{
	return intern_ready_derived(interner) &&
	       intern_listed(interner, &interner->tree->classes[D2C_OTHER_NODES]) &&
	       intern_listed(interner, &interner->waiting) &&
	       intern_listed(interner, &interner->uncut);
}

static void prefetch_definition(const struct d2c_interner *interner, size_t position)
{
	d2c_id stub =
		interner->definitions.at[D2C_MIN(position, interner->definitions.count - 1)].stub;
	uint32_t guess = D2C_PEEK(interner->user.notes[stub].last_definition);

	d2c_prefetch_lines(d2c_memo_at(interner->user.memo, guess), 4);
}

/* Most names have one definition everywhere, so the last one is the guess. */
static d2c_id intern_definition(struct d2c_interner *interner, struct d2c_named_definition named)
{
	const struct d2c_tree *tree = interner->tree;
	uint32_t *guess = &interner->user.notes[named.stub].last_definition;
	struct d2c_memo_record *record;
	enum outcome outcome;

	while ((outcome = look_up(interner, &tree->nodes.at[named.node], guess, &record)) ==
	       WAITING)
		if (!descend(interner, named.node, false))
			return 0;
	return outcome == DONE ? record->shape : 0;
}

/*
 * The first definition of a name owns it. Those that differ from the owner are marked to be set
 * apart, and with `strict` those that agree too.
 */
static bool intern_definitions(struct d2c_interner *interner, bool strict, bool *clashed)
{
	/* The set is as large as any stub. */
	if (interner->has_namesakes &&
	    !D2C_EXTEND(&interner->owners, 64 * interner->set.bits.count))
		return d2c_fail_memory(interner->err);
	for (size_t i = 0; i < interner->definitions.count; i++) {
		struct d2c_named_definition named = interner->definitions.at[i];
		d2c_id shape, *owner;

		prefetch_definition(interner, i + PREFETCH_DISTANCE);
		shape = intern_definition(interner, named);
		if (!shape)
			return false;
		d2c_shape_set_add(&interner->set, shape);
		if (!interner->has_namesakes)
			continue;
		owner = &interner->owners.at[named.stub];
		if (*owner && (strict || *owner != shape)) {
			interner->tree->nodes.at[named.node].marks |= D2C_MARK_APART;
			*clashed = true;
		} else {
			*owner = shape;
		}
	}
	return true;
}

static bool list_apart(struct d2c_interner *interner)
{
	const struct d2c_tree *tree = interner->tree;
	struct d2c_map listed = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < tree->nodes.count; i++) {
		const struct d2c_node *node = &tree->nodes.at[i];
		d2c_id shape = d2c_shape_at(tree, node->handle), stub;

		if (!(node->marks & D2C_MARK_APART) || d2c_map_get(&listed, shape))
			continue;
		stub = stub_for(&interner->user, &node->type);
		ok = stub != 0;
		if (ok && interner->owners.at[stub] != shape)
			ok = d2c_map_set(&listed, shape, 1) &&
			     D2C_PUSH(&interner->set.apart, shape);
	}
	d2c_map_free(&listed);
	return ok || d2c_fail_memory(interner->err);
}

static void release_names(struct d2c_interner *interner)
{
	for (size_t i = 0; interner->has_namesakes && i < interner->definitions.count; i++)
		interner->owners.at[interner->definitions.at[i].stub] = 0;
}

static void start_again(struct d2c_interner *interner)
{
	const struct d2c_tree *tree = interner->tree;

	release_names(interner);
	d2c_shape_set_clear(&interner->set);
	for (uint32_t i = 0; i < tree->nodes.count; i++)
		tree->index.at[tree->nodes.at[i].handle] = D2C_INDEX_NODE | i;
}

bool d2c_intern_tree(struct d2c_interner *interner, struct d2c_tree *tree, struct d2c_error *err)
{
	/* Setting one apart can show that others differ. After a few rounds, assume that all do. */
	const unsigned optimistic_rounds = 3;
	unsigned round = 0;

	interner->tree = tree;
	interner->err = err;
	interner->has_namesakes = false;

	for (;; round++) {
		bool clashed = false;

		if (!cut_at_names(interner) || !intern_uncut_nodes(interner) ||
		    !intern_definitions(interner, round >= optimistic_rounds, &clashed))
			return false;
		if (!clashed)
			break;
		start_again(interner);
	}
	if (round && !list_apart(interner))
		return false;
	release_names(interner);
	return true;
}
