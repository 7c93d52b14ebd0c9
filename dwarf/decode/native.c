/*
 * Nine DIEs in ten take a fast path, which writes straight into the tree. Fast paths are taken only
 * inside a chunk that ends D2C_FAST_REACH bytes before the unit does, and for which the tree's
 * arrays have room: one comparison a DIE is then the whole bounds check. The references and
 * string offsets that they load are checked together, by their maximum, when the chunk ends.
 */
#include "dwarf/decode/native.h"

#include "dwarf/build/scopes.h"
#include "dwarf/build/values.h"
#include "dwarf/unit/codes.h"
#include "dwarf/unit/languages.h"

#include <inttypes.h>

#define ALWAYS_INLINE D2C_GATHERS static inline __attribute__((always_inline))

enum {
	CHUNK_SIZE = 4 * 1024,
};

enum record_kind {
	ITEM,
	TYPE,
	DECLARATION,
	RECORD_KINDS,
};

/* The keys of a .debug_str. */
struct key_range {
	d2c_key first;
	uint32_t count;
};

struct walk {
	struct d2c_native_reader *reader;
	struct d2c_builder *builder;
	struct d2c_tree *tree;
	const uint8_t *start, *end; /* of the unit */
	const uint8_t *limit;	    /* of the chunk */
	const uint8_t *string_offsets;
	size_t string_count;
	struct key_range own_keys, shared_keys;
	size_t node_room; /* how many nodes there is room for in all */
	/* The highest of each lane of all that was gathered, by what it was gathered for. */
	d2c_lanes *highest;
	bool fast_types, fast_arrays;
	bool has_scopes;
	bool unpacks;	 /* else the few DIEs that would need it take the slow path */
	bool skips_code; /* nothing is wanted of functions' bodies but their types and statics */
};

static uint32_t offset_of(const struct walk *walk, const uint8_t *at)
{
	return (uint32_t)(at - walk->start);
}

/* Every record of a fast path takes at least a byte, so this is room for that many bytes. */
static bool make_room(struct d2c_tree *tree, size_t records)
{
	for (size_t i = 0; i < D2C_NODE_CLASSES; i++)
		if (!D2C_RESERVE(&tree->classes[i], tree->nodes.count + records))
			return false;
	return tree->items.count < UINT32_MAX / 2 && tree->nodes.count < D2C_INDEX_FOREIGN / 4 &&
	       D2C_RESERVE(&tree->items, tree->items.count + records) &&
	       D2C_RESERVE(&tree->nodes, tree->nodes.count + records) &&
	       D2C_RESERVE(&tree->declarations, tree->declarations.count + records);
}

/* The builder may add more nodes and items than a DIE has bytes. */
ALWAYS_INLINE void end_chunk_if_full(struct walk *walk, const uint8_t *at)
{
	size_t left = at < walk->limit ? (size_t)(walk->limit - at) : 0;

	if (walk->tree->nodes.count + left > walk->node_room ||
	    walk->tree->items.count + left > walk->tree->items.capacity)
		walk->limit = at;
}

/* Gives where the fixed fields start, or NULL if the name is too long for a fast path. */
static const uint8_t *read_long_name(const struct d2c_keys *keys, const uint8_t *at, d2c_key *name)
{
	const uint8_t *nul = memchr(at, 0, D2C_LONGEST_FAST_NAME);

	if (!nul)
		return NULL;
	*name = d2c_key_of_text(keys, (const char *)at, (size_t)(nul - at));
	return nul + 1;
}

/* The same for a name that fits in its key. */
ALWAYS_INLINE const uint8_t *read_short_name(const uint8_t *at, d2c_key *name)
{
	uint32_t word = d2c_load32(at, false);
	uint32_t nuls = (word - 0x01010101) & ~word & 0x80808080;
	unsigned length;

	if (!nuls || !at[0])
		return NULL;
	length = (unsigned)__builtin_ctz(nuls) / 8;
	*name = D2C_KEY_SHORT | (word & ((UINT32_C(1) << 8 * length) - 1));
	return at + length + 1;
}

ALWAYS_INLINE const uint8_t *read_inline_name(const struct walk *walk, const uint8_t *at,
					      d2c_key *name)
{
	const uint8_t *fields = read_short_name(at, name);
	d2c_key key = 0;

	if (fields)
		return fields;
	fields = read_long_name(walk->builder->keys, at, &key);
	*name = key;
	return fields;
}

ALWAYS_INLINE void store_gathered(d2c_lanes *highest, d2c_lanes lanes, const struct d2c_plan *plan,
				  void *record)
{
	*highest = d2c_max_lanes(*highest, lanes);
	lanes += d2c_load_lanes(plan->record.add);
	memcpy(record, &lanes, sizeof(lanes));
}

/* Replaces a string's index by its offset. */
ALWAYS_INLINE bool look_up_string(const struct walk *walk, d2c_lanes *lanes, enum d2c_lane lane)
{
	if ((*lanes)[lane] >= walk->string_count)
		return false;
	(*lanes)[lane] = d2c_load32(walk->string_offsets + 4 * (size_t)(*lanes)[lane], false);
	return true;
}

static inline uint32_t extra_number(const struct d2c_plan *plan, const uint8_t *fields)
{
	return (d2c_load32(fields + plan->extra_at, false) & plan->extra_mask) + plan->extra_base;
}

/* The size of the number in the low bytes of `word`; more than 4 if it does not end in them. */
static inline unsigned leb_size(uint32_t word)
{
	return (unsigned)__builtin_ctzll((~word & 0x80808080) | UINT64_C(1) << 32) / 8 + 1;
}

static inline uint32_t low_bytes(uint32_t word, unsigned size)
{
	return word & (uint32_t)((UINT64_C(1) << 8 * size) - 1);
}

/* Reads a step's constant, handle, or key less one. Gives its size; 0 if it cannot. */
ALWAYS_INLINE unsigned unpack_value(const struct walk *walk, const struct d2c_step *step,
				    const uint8_t *die, const uint8_t *at, uint32_t *value)
{
	uint32_t word = d2c_load32(at, false), unit_size = offset_of(walk, walk->end);
	unsigned size = step->form.storage;
	const uint8_t *end;

	if (step->unpacking == D2C_UNPACK_LEB_REFERENCE) {
		size = leb_size(word);
		word = low_bytes(word, size);
		*value = (word & 0x7f) | (word >> 1 & 0x7f << 7) | (word >> 2 & 0x7f << 14) |
			 (word >> 3 & 0x7f << 21);
		return size <= D2C_LONGEST_UNPACKED_LEB && *value < unit_size ? size : 0;
	}
	if (step->unpacking == D2C_UNPACK_SHARED_STRING || step->unpacking == D2C_UNPACK_STRING) {
		struct key_range keys =
			step->unpacking == D2C_UNPACK_STRING ? walk->own_keys : walk->shared_keys;

		*value = keys.first + word - 1;
		return word < keys.count ? size : 0;
	}
	*value = 0;
	if (step->unpacking == D2C_UNPACK_IGNORED_LEB)
		return leb_size(word) <= D2C_LONGEST_UNPACKED_LEB ? leb_size(word) : 0;
	if (step->unpacking == D2C_UNPACK_FOREIGN_REFERENCE) {
		*value = d2c_follow_reference(walk->builder, offset_of(walk, die), step->form.class,
					      size == 4 ? word : d2c_load(at, size, false));
		return *value ? size : 0;
	}
	if (step->unpacking == D2C_UNPACK_IGNORED_BLOCK)
		return *at < D2C_LONGEST_UNPACKED_BLOCK ? 1U + *at : 0;
	if (step->unpacking != D2C_UNPACK_TEXT) {
		*value = low_bytes(word, size);
		return step->unpacking == D2C_UNPACK_CONSTANT || *value < unit_size ? size : 0;
	}
	end = *at ? read_inline_name(walk, at, value) : NULL;
	--*value;
	return end ? (unsigned)(end - at) : 0;
}

/* As gather(), for a DIE whose fields lie at no fixed offsets, or lead out of the unit. */
ALWAYS_INLINE const uint8_t *unpack(const struct walk *walk, const struct d2c_plan *plan,
				    const uint8_t *die, const uint8_t *at, uint8_t *record,
				    uint32_t *extra)
{
	const struct d2c_step *step =
		walk->reader->plans.steps.at + plan->first_step + plan->step_count;

	memcpy(record, plan->record.add, sizeof(plan->record.add));
	*extra = plan->extra_base;
	for (; step->unpacking != D2C_UNPACK_END; step++) {
		uint8_t *lane = record + (step->place & 12);
		uint32_t value;
		unsigned size = unpack_value(walk, step, die, at + step->skip_before, &value);

		if (!size)
			return NULL;
		at += step->skip_before + size;
		if (step->place == D2C_PLACE_OF_EXTRA)
			*extra = value;
		else if (step->place != D2C_NO_PLACE)
			d2c_store32(lane, d2c_load32(lane, false) + (value << step->place % 4 * 8),
				    false);
	}
	return at + step->skip_before;
}

/* `at` is behind any inline name. `kind` is a constant at each use. */
ALWAYS_INLINE bool gather_fields(const struct walk *walk, const struct d2c_plan *plan,
				 const uint8_t *at, d2c_key inline_name, enum record_kind kind,
				 void *record)
{
	enum d2c_lane name = kind == ITEM ? D2C_ITEM_NAME : D2C_RECORD_NAME;
	d2c_lanes lanes;

	if (at[plan->leb_at] & plan->leb_mask)
		return false;
	lanes = kind == DECLARATION ? d2c_shuffle_wide(at, plan->record.from)
				    : d2c_shuffle(at, plan->record.from);
	if (plan->name_form == D2C_NAME_BY_INDEX && !look_up_string(walk, &lanes, name))
		return false;
	if (kind == DECLARATION && plan->has_indexed_linkage_name &&
	    !look_up_string(walk, &lanes, D2C_LINKAGE_NAME))
		return false;
	store_gathered(&walk->highest[kind], lanes, plan, record);
	if (plan->name_form == D2C_NAME_INLINE)
		memcpy((d2c_key *)record + name, &inline_name, sizeof(inline_name));
	return true;
}

/*
 * Gathers the record and the extra number of a DIE whose attributes start at `at`. Gives the DIE's
 * end, or NULL if the fast path cannot be taken after all.
 */
ALWAYS_INLINE const uint8_t *gather(struct walk *walk, const struct d2c_plan *plan,
				    const uint8_t *die, const uint8_t *at, enum record_kind kind,
				    void *record, uint32_t *extra)
{
	d2c_key inline_name = 0;

	if (plan->is_unpacked)
		return walk->unpacks ? unpack(walk, plan, die, at, record, extra) : NULL;
	if (plan->name_form == D2C_NAME_INLINE && !(at = read_inline_name(walk, at, &inline_name)))
		return NULL;
	if (!gather_fields(walk, plan, at, inline_name, kind, record))
		return NULL;
	*extra = extra_number(plan, at);
	return at + plan->size +
	       (kind == DECLARATION && plan->ignores_block ? at[plan->leb_at] : 0);
}

/* An item whose name or value needs more than gathering. Gives the next DIE, or NULL. */
ALWAYS_INLINE const uint8_t *read_irregular_item(struct walk *walk, const struct d2c_plan *plan,
						 const uint8_t *die, const uint8_t *at,
						 struct d2c_item *item)
{
	struct d2c_cursor in;
	uint32_t unused;

	at = gather(walk, plan, die, at, ITEM, item, &unused);
	if (!at || !plan->trailing_leb)
		return at;
	in = (struct d2c_cursor){ .at = at, .end = at + 16 };
	item->value = d2c_take_leb128(&in, plan->trailing_leb == D2C_STORED_SLEB);
	/* The builder notes the sign of a value that fills 64 bits. */
	return in.overrun || in.at - at > 9 ? NULL : in.at;
}

/* Appends the run of fast-path items at `at`, and gives the first DIE that is not one. */
ALWAYS_INLINE const uint8_t *read_items(struct walk *walk, enum d2c_item_class class,
					bool of_declaration, const uint8_t *at)
{
	const struct d2c_plan *plans = walk->reader->plans.by_code.at;
	const uint8_t *sizes = walk->reader->plans.item_sizes[class];
	struct d2c_item *item = walk->tree->items.at + walk->tree->items.count;

	for (size_t code, size; (size = sizes[code = *at]) && at < walk->limit; item++) {
		const struct d2c_plan *plan = &plans[code];
		const uint8_t *next = at + size;

		if (__builtin_expect(plan->is_plain, 1)) {
			store_gathered(&walk->highest[ITEM], d2c_shuffle(at + 1, plan->record.from),
				       plan, item);
		} else if (!(next = read_irregular_item(walk, plan, at, at + 1, item))) {
			break;
		}
		/* Only a declaration's parameters have values. */
		if (of_declaration)
			d2c_store32((uint8_t *)&item->value, offset_of(walk, at), false);
		else if (class == D2C_PARAMETERS)
			item->value = 0;
		at = next;
	}
	walk->tree->items.count = (size_t)(item - walk->tree->items.at);
	return at;
}

/* After a run of items: either the children end here, or the builder takes over the rest. */
ALWAYS_INLINE const uint8_t *end_run(struct walk *walk, const uint8_t *at, struct d2c_owner owner,
				     enum d2c_item_class takes)
{
	if (!*at)
		return at + 1;
	walk->builder->depth++;
	d2c_builder_open(walk->builder, owner, takes);
	return at;
}

ALWAYS_INLINE const uint8_t *read_type_children(struct walk *walk, const struct d2c_plan *plan,
						struct d2c_node *node, const uint8_t *at)
{
	struct d2c_tree *tree = walk->tree;
	struct d2c_owner owner = { D2C_OWNER_NODE, (uint32_t)tree->nodes.count - 1, 0 };

	at = read_items(walk, plan->item_class, false, at);
	node->type.item_count = (uint32_t)tree->items.count - node->type.first_item;
	if (plan->item_class == D2C_DIMENSIONS && !*at)
		d2c_builder_finish_array(walk->builder, owner.position);
	return end_run(walk, at, owner, plan->item_class);
}

/* False if the name needs the builder. It is read at once, and so is checked at once. */
ALWAYS_INLINE bool qualify(struct walk *walk, const struct d2c_plan *plan, struct d2c_node *node)
{
	struct d2c_builder *builder = walk->builder;

	if (builder->top.late_scope || builder->top.is_private ||
	    (plan->name_form != D2C_NAME_INLINE && !plan->is_unpacked &&
	     node->type.name > builder->keys->strings.size))
		return false;
	node->type.name = d2c_name_in_scope(builder, node->type.name, node->handle);
	return node->type.name && !(node->type.kind == D2C_FORWARD &&
				    d2c_is_private_forward(builder, node->type.name));
}

/* Its members come between its functions and types, so there is no run to read. */
ALWAYS_INLINE void open_class(struct walk *walk, const struct d2c_plan *plan, uint32_t position)
{
	struct d2c_builder *builder = walk->builder;

	builder->depth++;
	d2c_builder_open(builder, (struct d2c_owner){ D2C_OWNER_NODE, position, 0 }, D2C_MEMBERS);
	builder->top.states_passing = plan->states_passing;
	if (walk->has_scopes)
		d2c_enter_class(builder, walk->tree->nodes.at[position].handle);
}

ALWAYS_INLINE const uint8_t *fast_type(struct walk *walk, const struct d2c_plan *plan,
				       const uint8_t *die, const uint8_t *at)
{
	struct d2c_tree *tree = walk->tree;
	struct d2c_node *node = &tree->nodes.at[tree->nodes.count];
	d2c_node_list *class = &tree->classes[plan->node_class];
	uint32_t position = (uint32_t)tree->nodes.count, handle = offset_of(walk, die), size;
	unsigned marks = d2c_scope_marks(walk->builder);

	if (!walk->fast_types || (!walk->fast_arrays && plan->item_class == D2C_DIMENSIONS) ||
	    !(at = gather(walk, plan, die, at, TYPE, node, &size)))
		return NULL;
	node->handle = handle;
	if (walk->has_scopes && plan->is_qualified && !qualify(walk, plan, node))
		return NULL;
	if (plan->states_passing) {
		marks |= node->type.detail == DW_CC_pass_by_reference ? D2C_MARK_NONTRIVIAL : 0;
		node->type.detail = 0;
	}
	node->type.size = size;
	node->type.item_count = 0;
	node->type.first_item = (uint32_t)tree->items.count;
	node->marks = marks;
	node->open_depth = 0;
	tree->nodes.count++;
	tree->index.at[handle] = D2C_INDEX_NODE | position;
	class->at[class->count++] = position;
	if (!plan->has_children)
		return at;
	if (!(walk->has_scopes || plan->states_passing) || plan->item_class != D2C_MEMBERS)
		return read_type_children(walk, plan, node, at);
	open_class(walk, plan, position);
	return at;
}

/* Hides a value from the compiler, which would else replace a branch on it by a move. */
ALWAYS_INLINE size_t opaque(size_t value)
{
	__asm__ volatile("" : "+r"(value));
	return value;
}

/* Gathers what needs no call. Gives where the fixed fields start, or NULL. */
ALWAYS_INLINE const uint8_t *gather_simply(const struct walk *walk, const struct d2c_plan *plan,
					   const uint8_t *at, enum record_kind kind, void *record)
{
	d2c_key name = 0;

	if (__builtin_expect(plan->is_plain, 1)) {
		store_gathered(&walk->highest[kind], d2c_shuffle(at, plan->record.from), plan,
			       record);
		return at;
	}
	if (plan->name_form == D2C_NAME_INLINE && !(at = read_short_name(at, &name)))
		return NULL;
	return gather_fields(walk, plan, at, name, kind, record) ? at : NULL;
}

/* Appends a type's items from `*at` on, as far as they need no call. Gives their end. */
ALWAYS_INLINE struct d2c_item *read_simple_items(const struct walk *walk,
						 const struct d2c_plan *plans,
						 enum d2c_item_class class, const uint8_t **at,
						 struct d2c_item *item)
{
	const uint8_t *sizes = walk->reader->plans.simple_item_sizes[class];
	size_t expected = sizes[**at];

	for (size_t code, size; (size = sizes[code = **at]) && *at < walk->limit; item++) {
		const uint8_t *fields = gather_simply(walk, &plans[code], *at + 1, ITEM, item);

		if (!fields)
			break;
		/* Most have the size of the last, so the next need not wait for this one's. */
		if (__builtin_expect(size != opaque(expected), 0))
			expected = opaque(size);
		*at = fields + expected - 1;
	}
	return item;
}

struct run_end {
	const uint8_t *at;
	const struct d2c_plan *open; /* that of the last node, if its children go on; or NULL */
};

/*
 * Most of a C unit is long runs of types. This loop takes those that need no call, so that all it
 * works on stays in registers.
 */
D2C_GATHERS __attribute__((noinline)) static struct run_end read_simple_types(struct walk walk,
									      const uint8_t *at)
{
	const struct d2c_plan *plans = walk.reader->plans.by_code.at, *open = NULL;
	const uint8_t *sizes = walk.reader->plans.simple_type_sizes;
	struct d2c_tree *tree = walk.tree;
	struct d2c_item *items = tree->items.at, *item = items + tree->items.count;
	uint32_t position = (uint32_t)tree->nodes.count, *index = tree->index.at;
	struct d2c_node *node = tree->nodes.at + position;
	unsigned marks = d2c_scope_marks(walk.builder);
	d2c_lanes *outer = walk.highest, highest[] = { [ITEM] = outer[ITEM], [TYPE] = outer[TYPE] };

	walk.highest = highest;
	for (size_t code, size; (size = sizes[code = *at]) && at < walk.limit; node++) {
		const struct d2c_plan *plan = &plans[code];
		const uint8_t *fields = gather_simply(&walk, plan, at + 1, TYPE, node);
		d2c_node_list *class = &tree->classes[plan->node_class];
		uint32_t handle = offset_of(&walk, at);
		struct d2c_item *first = item;

		if (!fields)
			break;
		node->type.size = extra_number(plan, fields);
		node->type.item_count = 0;
		node->type.first_item = (uint32_t)(item - items);
		node->handle = handle;
		node->marks = marks;
		node->open_depth = 0;
		class->at[class->count++] = position;
		index[handle] = D2C_INDEX_NODE | position++;
		at = fields + size - 1;
		if (!plan->has_children)
			continue;
		item = read_simple_items(&walk, plans, plan->item_class, &at, item);
		if (*at || (plan->item_class == D2C_DIMENSIONS && item != first + 1)) {
			open = plan;
			break;
		}
		if (plan->item_class == D2C_DIMENSIONS)
			node->type.size = first->value;
		else
			node->type.item_count = (uint32_t)(item - first);
		at++;
	}
	tree->nodes.count = position;
	tree->items.count = (size_t)(item - items);
	outer[ITEM] = highest[ITEM];
	outer[TYPE] = highest[TYPE];
	return (struct run_end){ at, open };
}

/* Gives the next DIE, which is `die` if the run is empty. */
ALWAYS_INLINE const uint8_t *read_run_of_types(struct walk *walk, const uint8_t *die)
{
	struct run_end end = read_simple_types(*walk, die);
	struct d2c_tree *tree = walk->tree;

	if (!end.open)
		return end.at;
	return read_type_children(walk, end.open, &tree->nodes.at[tree->nodes.count - 1], end.at);
}

ALWAYS_INLINE const uint8_t *fast_declaration(struct walk *walk, const struct d2c_plan *plan,
					      const uint8_t *die, const uint8_t *at)
{
	struct d2c_tree *tree = walk->tree;
	struct d2c_owner owner = { D2C_OWNER_DECLARATION, (uint32_t)tree->declarations.count, 0 };
	struct d2c_declaration *declaration = &tree->declarations.at[owner.position];

	*declaration = (struct d2c_declaration){ .offset = offset_of(walk, die),
						 .first_item = (uint32_t)tree->items.count };
	at = gather(walk, plan, die, at, DECLARATION, declaration, &declaration->origin);
	if (!at || declaration->origin >= offset_of(walk, walk->end))
		return NULL;
	tree->declarations.count++;
	if (plan->may_be_destructor)
		d2c_builder_note_method(walk->builder, declaration->name);
	if (!plan->has_children)
		return at;
	at = read_items(walk, D2C_PARAMETERS, true, at);
	declaration->item_count = (uint32_t)tree->items.count - declaration->first_item;
	return end_run(walk, at, owner, D2C_PARAMETERS);
}

/* Items after an interruption: a nested type or a function, or a function's template arguments. */
ALWAYS_INLINE const uint8_t *resume_run(struct walk *walk, const struct d2c_plan *plan,
					bool of_declaration, const uint8_t *die, const uint8_t *at)
{
	struct d2c_tree *tree = walk->tree;
	size_t first = tree->items.count;

	at = read_irregular_item(walk, plan, die, at, &tree->items.at[first]);
	if (!at)
		return NULL;
	tree->items.at[tree->items.count++].value |= of_declaration ? offset_of(walk, die) : 0;
	at = read_items(walk, plan->item_class, of_declaration, at);
	d2c_builder_claim_items(walk->builder, (uint32_t)(tree->items.count - first));
	end_chunk_if_full(walk, at);
	return at;
}

/* Skips what bodies of functions are made of: short expressions, names and small numbers. */
ALWAYS_INLINE const uint8_t *skip_steps(const struct walk *walk, const struct d2c_plan *plan,
					const uint8_t *at)
{
	const struct d2c_step *step = walk->reader->plans.steps.at + plan->first_step;
	size_t left = (size_t)(walk->end - at), size = 0;

	for (uint32_t i = 0; i < plan->step_count; i++, step++) {
		size += step->skip_before;
		if (d2c_form_is_fixed(step->form))
			size += step->form.storage;
		else if (size + 4 > left)
			return NULL;
		else if (d2c_form_is_leb(step->form) && leb_size(d2c_load32(at + size, false)) <= 4)
			size += leb_size(d2c_load32(at + size, false));
		else if (step->form.storage == D2C_STORED_BLOCK_ULEB && at[size] < 0x80)
			size += 1 + (size_t)at[size];
		else if (step->form.storage == D2C_STORED_TEXT)
			size += 1 + strnlen((const char *)at + size, left - size);
		else
			return NULL;
	}
	size += plan->skip_after;
	return size <= left ? at + size : NULL;
}

/* Most of a function's body is passed with no branch on what each DIE is. */
ALWAYS_INLINE const uint8_t *skip_code(struct walk *walk, const uint8_t *at)
{
	const struct d2c_plans *plans = &walk->reader->plans;
	uint32_t depth = walk->builder->depth, frame_depth = walk->builder->top.child_depth;

	while (at < walk->limit) {
		struct d2c_skip skip = plans->skips[*at];
		const uint8_t *next = at + skip.size;

		if (!skip.is_skipped || depth - skip.only_nested < frame_depth)
			break;
		if (!skip.size && !(next = skip_steps(walk, &plans->by_code.at[*at], at + 1)))
			break;
		at = next;
		depth += (uint32_t)skip.depth_change;
	}
	walk->builder->depth = depth;
	return at;
}

/* Gives the next DIE, or NULL. */
ALWAYS_INLINE const uint8_t *fast_skip(struct walk *walk, const struct d2c_plan *plan,
				       const uint8_t *at)
{
	struct d2c_builder *builder = walk->builder;

	at = plan->is_fixed ? at + plan->size : skip_steps(walk, plan, at);
	if (!at)
		return NULL;
	builder->depth += plan->has_children;
	return walk->skips_code && builder->open_functions && !builder->top.takes_arguments
		       ? skip_code(walk, at)
		       : at;
}

static inline bool is_skipped(const struct d2c_builder *builder, const struct d2c_plan *plan)
{
	switch (plan->action) {
	case D2C_SKIP:
		return true;
	case D2C_SKIP_SITE:
		return !builder->wants_sites;
	case D2C_SKIP_LOCAL:
	case D2C_FAST_CONSTANT:
		return builder->open_functions && !builder->for_others;
	case D2C_BUILD_ARGUMENT:
		return !builder->top.takes_arguments;
	case D2C_BUILD_ITEM:
	case D2C_FAST_ITEM:
		return plan->item_class != D2C_DIMENSIONS &&
		       !d2c_builder_takes(builder, plan->item_class);
	default:
		return false;
	}
}

static bool read_steps(struct d2c_native_reader *reader, const struct d2c_plan *plan,
		       const struct d2c_unit *unit, struct d2c_cursor *in)
{
	for (uint32_t i = 0; i < plan->step_count; i++) {
		const struct d2c_step *step = &reader->plans.steps.at[plan->first_step + i];
		struct d2c_value *value = d2c_die_slot(&reader->die, step->field);

		d2c_take(in, step->skip_before);
		/* Most are small numbers, for which one load spares a branch on the form. */
		if (step->form.storage <= 8 && d2c_cursor_left(in) >= 8 && !in->big_endian) {
			unsigned half = 4 * step->form.storage;
			uint64_t mask = ~(UINT64_MAX << half << half);

			value->class = step->form.class;
			value->addend = 0;
			value->number = (d2c_load64(in->at, false) & mask) | step->implicit;
			in->at += step->form.storage;
		} else if (!d2c_read_value(in, step->form, step->implicit, unit, value)) {
			return false;
		}
	}
	d2c_take(in, plan->skip_after);
	return true;
}

/* Reads any DIE or null entry with every check. Gives the next, or the end after a failure. */
static const uint8_t *take_slow_path(struct d2c_native_reader *reader, struct d2c_builder *builder,
				     const uint8_t *start, const uint8_t *at, const uint8_t *end)
{
	const struct d2c_unit *unit = builder->tree->unit;
	struct d2c_cursor in = { at, end, unit->big_endian, false };
	uint32_t offset = (uint32_t)(at - start);
	uint64_t code = d2c_take_uleb128(&in);
	const struct d2c_plan *plan = code ? d2c_plan_for(&reader->plans, code) : NULL;

	if (!code) {
		d2c_builder_end_children(builder);
		return in.at;
	}
	if (!plan) {
		d2c_builder_fail(builder, offset, "there is no abbreviation %" PRIu64, code);
		return end;
	}
	d2c_die_start(&reader->die, offset, plan->tag, plan->has_children);
	if (!read_steps(reader, plan, unit, &in))
		d2c_builder_fail(builder, offset, "an attribute has a form that we do not know");
	else if (in.overrun)
		d2c_builder_fail(builder, offset, "the entry runs past the end of its unit");
	else if (offset != unit->header_size && is_skipped(builder, plan))
		builder->depth += plan->has_children;
	else
		d2c_builder_add(builder, &reader->die);
	return builder->stopped ? end : in.at;
}

/* Takes the DIE's fast path, if it has one. Gives the next DIE, or NULL. */
ALWAYS_INLINE const uint8_t *take_fast_path(struct walk *walk, const uint8_t *die)
{
	const struct d2c_plans *plans = &walk->reader->plans;
	const struct d2c_frame *top = &walk->builder->top;
	const uint8_t *at = die + 1, *next;
	const struct d2c_plan *plan;
	size_t code = *die;

	if (!walk->unpacks && plans->simple_type_sizes[code] && walk->fast_types &&
	    walk->fast_arrays && (next = read_run_of_types(walk, die)) != die)
		return next;
	if (code >= 0x80) {
		code = (code & 0x7f) | (size_t)*at << 7;
		if (*at++ >= 0x80 || code >= plans->by_code.count)
			return NULL;
	}
	plan = &plans->by_code.at[code];
	if (plan->action == D2C_FAST_TYPE)
		return fast_type(walk, plan, die, at);
	if (plan->action == D2C_FAST_DECLARATION)
		return fast_declaration(walk, plan, die, at);
	if (is_skipped(walk->builder, plan))
		return fast_skip(walk, plan, at);
	if (plan->action == D2C_FAST_CONSTANT && !walk->builder->open_functions)
		return fast_declaration(walk, plan, die, at);
	if (plan->action != D2C_FAST_ITEM || plan->item_class == D2C_DIMENSIONS)
		return NULL;
	if (plan->item_class != D2C_PARAMETERS)
		return resume_run(walk, plan, false, die, at);
	return top->owner.kind == D2C_OWNER_DECLARATION && !top->has_code && !top->site
		       ? resume_run(walk, plan, true, die, at)
		       : NULL;
}

/* A fast path's loads went unchecked until now. Nothing has followed them yet. */
ALWAYS_INLINE void check_chunk(const struct walk *walk, const uint8_t *from)
{
	d2c_lanes records = d2c_max_lanes(walk->highest[TYPE], walk->highest[DECLARATION]);
	uint32_t edge = D2C_MAX(walk->highest[ITEM][D2C_ITEM_EDGE], records[D2C_RECORD_EDGE]);
	uint32_t name = D2C_MAX(walk->highest[ITEM][D2C_ITEM_NAME], records[D2C_RECORD_NAME]);

	name = D2C_MAX(name, walk->highest[DECLARATION][D2C_LINKAGE_NAME]);
	if (edge >= walk->tree->unit->size)
		d2c_builder_fail(walk->builder, offset_of(walk, from),
				 "a reference after this place leads outside its unit");
	if (name && name >= walk->builder->keys->strings.size)
		d2c_builder_fail(walk->builder, offset_of(walk, from),
				 "a name after this place lies outside .debug_str");
}

/* Takes the walk by value, so that its fields can live in registers. */
ALWAYS_INLINE const uint8_t *read_chunk_with(struct walk walk, const uint8_t *from, bool has_scopes,
					     bool unpacks)
{
	struct d2c_builder *builder = walk.builder;
	d2c_lanes highest[RECORD_KINDS] = { 0 };
	const uint8_t *at = from;

	walk.highest = highest;
	walk.has_scopes = has_scopes;
	walk.unpacks = unpacks;
	while (at < walk.limit) {
		const uint8_t *next;

		if (!*at) {
			bool adds_nodes = builder->top.takes == D2C_DIMENSIONS;

			d2c_builder_end_children(builder);
			if (adds_nodes)
				end_chunk_if_full(&walk, at);
			at++;
		} else if ((next = take_fast_path(&walk, at))) {
			at = next;
		} else {
			at = take_slow_path(walk.reader, builder, walk.start, at, walk.end);
			end_chunk_if_full(&walk, at);
		}
	}
	check_chunk(&walk, from);
	return at;
}

/* C as compilers write it has a copy of the loop, without the code that it seldom needs. */
D2C_GATHERS __attribute__((noinline)) static const uint8_t *
read_plain_chunk(const struct walk *walk, const uint8_t *from)
{
	return read_chunk_with(*walk, from, false, false);
}

D2C_GATHERS static const uint8_t *read_chunk(const struct walk *walk, const uint8_t *from)
{
	if (!walk->unpacks)
		return read_plain_chunk(walk, from);
	return read_chunk_with(*walk, from, walk->has_scopes, true);
}

static void find_string_offsets(struct walk *walk)
{
	const struct d2c_unit *unit = walk->tree->unit;
	struct d2c_bytes table = unit->file->sections[D2C_DEBUG_STR_OFFSETS];
	uint64_t base = walk->tree->root.str_offsets_base;

	if (unit->offset_size == 4 && base < table.size) {
		walk->string_offsets = table.data + base;
		walk->string_count = (table.size - base) / 4;
		/* They are used in no order, and take about a quarter of the room of the DIEs. */
		d2c_prefetch_lines(walk->string_offsets,
				   D2C_MIN(table.size - base, unit->size / 4) / D2C_CACHE_LINE);
	}
}

static void find_key_ranges(struct walk *walk)
{
	const struct d2c_dwarf_file *file = walk->tree->unit->file;
	const struct d2c_keys *keys = walk->builder->keys;
	struct key_range shared = { d2c_first_shared_key(keys),
				    (uint32_t)keys->shared_strings.size };

	if (file->role == D2C_DWARF_MAIN)
		walk->own_keys = (struct key_range){ 1, (uint32_t)keys->strings.size };
	else if (file->role == D2C_DWARF_SHARED)
		walk->own_keys = shared;
	if (file->shared)
		walk->shared_keys = shared;
}

static bool compile_plans(struct d2c_native_reader *reader, const struct d2c_builder *builder)
{
	const struct d2c_unit *unit = builder->tree->unit;
	bool string_keys = unit->file->role == D2C_DWARF_MAIN && builder->keys->strings.size;

	return d2c_plans_compile(&reader->plans, unit, string_keys, builder->err);
}

void d2c_read_natively(struct d2c_native_reader *reader, struct d2c_builder *builder)
{
	struct d2c_tree *tree = builder->tree;
	const struct d2c_unit *unit = tree->unit;
	struct walk walk = { .reader = reader, .builder = builder, .tree = tree };
	const uint8_t *at;

	if (compile_plans(reader, builder))
		walk.start = d2c_unit_bytes(unit, &reader->unit_copy, builder->err);
	if (!walk.start) {
		builder->failed = builder->stopped = true;
		return;
	}
	walk.end = walk.start + unit->size;
	at = walk.start + unit->header_size;
	if (at < walk.end)
		at = take_slow_path(reader, builder, walk.start, at, walk.end);
	find_string_offsets(&walk);
	find_key_ranges(&walk);
	walk.has_scopes = !d2c_language_is_c(tree->root.language);
	walk.unpacks =
		walk.has_scopes || 4 * reader->plans.unpacked_count > reader->plans.fast_count;
	walk.fast_types = !d2c_has_short_addresses(builder);
	walk.fast_arrays = tree->root.language && !d2c_language_lower_bound(tree->root.language) &&
			   unit->address_size >= 4;
	walk.skips_code = !builder->for_others && !builder->wants_sites;
	while (d2c_can_gather() && walk.end - at > D2C_FAST_REACH && !builder->stopped) {
		size_t size = D2C_MIN((size_t)(walk.end - at) - D2C_FAST_REACH, (size_t)CHUNK_SIZE);

		walk.limit = at + size;
		walk.node_room = tree->nodes.count + size;
		if (make_room(tree, size + 1))
			at = read_chunk(&walk, at);
		else
			tree->failed = builder->stopped = true;
	}
	while (at < walk.end && !builder->stopped)
		at = take_slow_path(reader, builder, walk.start, at, walk.end);
}

void d2c_read_entry_natively(struct d2c_native_reader *reader, struct d2c_builder *builder,
			     uint32_t offset)
{
	const struct d2c_unit *unit = builder->tree->unit;
	const uint8_t *start, *at;
	struct d2c_bytes section;

	if (!compile_plans(reader, builder) ||
	    !d2c_object_section_bytes(unit->file->object, unit->section, &section, builder->err)) {
		builder->failed = builder->stopped = true;
		return;
	}
	start = section.data + unit->offset;
	at = start + offset;
	do
		at = take_slow_path(reader, builder, start, at, start + unit->size);
	while (builder->depth && at < start + unit->size);
}
