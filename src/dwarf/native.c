/*
 * The native reader: walks a unit by its plans.
 *
 * Nine DIEs in ten take a short cut, which writes straight into the tree. Short cuts are taken only
 * inside a stretch that ends D2C_QUICK_REACH bytes before the unit does, and for which the tree's
 * arrays have room: one comparison a DIE is then the whole bounds check. The references and
 * string offsets that they load are checked together, by their maximum, when the stretch ends.
 */
#include "dwarf/languages.h"
#include "dwarf/reader.h"

#include <inttypes.h>
#include <unistd.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
	STRETCH_SIZE = 32 * 1024,
	MAX_QUICK_NAME = 64,
	/* A larger unit would not stay in the cache, so copying it gains nothing. */
	MAX_COPIED_UNIT = 4 * 1024 * 1024,
};

struct walk {
	struct d2c_reader *reader;
	struct d2c_builder *builder;
	struct d2c_tree *tree;
	const uint8_t *start, *end; /* of the unit */
	const uint8_t *limit;	    /* of the stretch */
	const uint8_t *string_offsets;
	size_t string_count;
	uint32_t highest_reference, highest_string;
	bool short_cuts;
};

static uint32_t offset_of(const struct walk *walk, const uint8_t *at)
{
	return (uint32_t)(at - walk->start);
}

/* Gives where the fixed fields start, or NULL if the name is too long for a short cut. */
static const uint8_t *read_long_name(const struct d2c_keys *keys, const uint8_t *at, d2c_key *name)
{
	const uint8_t *nul = memchr(at, 0, MAX_QUICK_NAME);

	if (!nul)
		return NULL;
	*name = d2c_key_of_text(keys, (const char *)at, (size_t)(nul - at));
	return nul + 1;
}

ALWAYS_INLINE const uint8_t *read_inline_name(const struct walk *walk, const uint8_t *at,
					      d2c_key *name)
{
	uint32_t word = d2c_load32(at, false);
	uint32_t nuls = (word - 0x01010101) & ~word & 0x80808080;
	unsigned length;

	if (!nuls || !at[0]) {
		d2c_key key = 0;

		at = read_long_name(walk->builder->keys, at, &key);
		*name = key;
		return at;
	}
	length = (unsigned)__builtin_ctz(nuls) / 8;
	*name = D2C_KEY_SHORT | (word & ((UINT32_C(1) << 8 * length) - 1));
	return at + length + 1;
}

/* Gives where the fixed fields start, or NULL if the short cut cannot be taken after all. */
ALWAYS_INLINE const uint8_t *read_name(struct walk *walk, const struct d2c_plan *plan,
				       const uint8_t *at, d2c_key *name)
{
	uint32_t number = d2c_load32(at + plan->name_at, false) & plan->name_mask;

	if (plan->name_form == D2C_NAME_INLINE)
		return read_inline_name(walk, at, name);
	if (plan->name_form == D2C_NAME_BY_INDEX) {
		if (number >= walk->string_count)
			return NULL;
		number = d2c_load32(walk->string_offsets + 4 * (size_t)number, false);
	}
	walk->highest_string = D2C_MAX(walk->highest_string, number);
	*name = number + plan->name_base;
	return at;
}

ALWAYS_INLINE d2c_handle read_type(struct walk *walk, const struct d2c_plan *plan,
				   const uint8_t *fields)
{
	d2c_handle handle = d2c_load32(fields + plan->type_at, false) & plan->type_mask;

	walk->highest_reference = D2C_MAX(walk->highest_reference, handle);
	return handle;
}

ALWAYS_INLINE uint64_t read_value(const struct d2c_plan *plan, const uint8_t *fields)
{
	return (d2c_load64(fields + plan->value_at, false) & plan->value_mask) + plan->value_base;
}

ALWAYS_INLINE uint32_t read_extra(const struct d2c_plan *plan, const uint8_t *fields)
{
	return (d2c_load32(fields + plan->extra_at, false) & plan->extra_mask) + plan->extra_base;
}

/* `class` is a constant at each use. Gives the next DIE, or NULL as read_name() does. */
ALWAYS_INLINE const uint8_t *read_item(struct walk *walk, const struct d2c_plan *plan,
				       enum d2c_item_class class, const uint8_t *at,
				       struct d2c_item *item)
{
	item->name = 0;
	if (class != D2C_DIMENSIONS && !(at = read_name(walk, plan, at, &item->name)))
		return NULL;
	item->type =
		class == D2C_MEMBERS || class == D2C_PARAMETERS ? read_type(walk, plan, at) : 0;
	item->value = class == D2C_PARAMETERS ? 0 : read_value(plan, at);
	if (class == D2C_MEMBERS)
		item->value =
			d2c_member_value(item->value << plan->value_shift, read_extra(plan, at));
	at += plan->size;
	if (class == D2C_ENUMERATORS && plan->trailing_leb) {
		struct d2c_cursor in = { .at = at, .end = at + 16 };

		item->value = d2c_take_leb128(&in, plan->trailing_leb == D2C_STORED_SLEB);
		return in.overrun ? NULL : in.at;
	}
	return at;
}

/* Appends the run of short-cut items at `at`, and gives the first DIE that is not one. */
ALWAYS_INLINE const uint8_t *read_items(struct walk *walk, enum d2c_item_class class,
					bool with_offsets, const uint8_t *at)
{
	const struct d2c_plan *plans = walk->reader->plans.by_code.at;
	struct d2c_item *item = walk->tree->items.at + walk->tree->items.count;

	for (; *at < 0x80 && plans[*at].quick_item == class && at < walk->limit; item++) {
		const uint8_t *next = read_item(walk, &plans[*at], class, at + 1, item);

		if (!next)
			break;
		if (with_offsets)
			item->value = offset_of(walk, at);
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

	if (plan->item_class == D2C_MEMBERS)
		at = read_items(walk, D2C_MEMBERS, false, at);
	else if (plan->item_class == D2C_PARAMETERS)
		at = read_items(walk, D2C_PARAMETERS, false, at);
	else if (plan->item_class == D2C_DIMENSIONS)
		at = read_items(walk, D2C_DIMENSIONS, false, at);
	else
		at = read_items(walk, D2C_ENUMERATORS, false, at);
	node->type.item_count = (uint32_t)tree->items.count - node->type.first_item;
	if (plan->item_class == D2C_DIMENSIONS && !*at)
		d2c_builder_finish_array(walk->builder, owner.position);
	return end_run(walk, at, owner, plan->item_class);
}

ALWAYS_INLINE const uint8_t *quick_type(struct walk *walk, const struct d2c_plan *plan,
					const uint8_t *die, const uint8_t *at)
{
	struct d2c_tree *tree = walk->tree;
	struct d2c_node *node = &tree->nodes.at[tree->nodes.count];
	d2c_key name;

	if (!(at = read_name(walk, plan, at, &name)))
		return NULL;
	*node = (struct d2c_node){
		.type = { plan->kind, (uint16_t)plan->flags, name, read_type(walk, plan, at),
			  read_extra(plan, at), read_value(plan, at), 0,
			  (uint32_t)tree->items.count },
		.handle = offset_of(walk, die),
		.marks = walk->builder->open_functions ? D2C_MARK_IN_FUNCTION : 0,
	};
	tree->index.at[node->handle] = D2C_INDEX_NODE | (uint32_t)tree->nodes.count++;
	at += plan->size;
	return plan->has_children ? read_type_children(walk, plan, node, at) : at;
}

ALWAYS_INLINE const uint8_t *quick_declaration(struct walk *walk, const struct d2c_plan *plan,
					       const uint8_t *die, const uint8_t *at)
{
	struct d2c_tree *tree = walk->tree;
	struct d2c_owner owner = { D2C_OWNER_DECLARATION, (uint32_t)tree->declarations.count, 0 };
	struct d2c_declaration *declaration = &tree->declarations.at[owner.position];
	d2c_key name;

	if (!(at = read_name(walk, plan, at, &name)))
		return NULL;
	*declaration = (struct d2c_declaration){ .offset = offset_of(walk, die),
						 .flags = plan->flags,
						 .name = name,
						 .type = read_type(walk, plan, at),
						 .first_item = (uint32_t)tree->items.count };
	tree->declarations.count++;
	at += plan->size;
	if (!plan->has_children)
		return at;
	at = read_items(walk, D2C_PARAMETERS, true, at);
	declaration->item_count = (uint32_t)tree->items.count - declaration->first_item;
	return end_run(walk, at, owner, D2C_PARAMETERS);
}

/* A member after a nested type, where clang puts anonymous unions. */
ALWAYS_INLINE const uint8_t *quick_member(struct walk *walk, const struct d2c_plan *plan,
					  const uint8_t *at)
{
	struct d2c_item item;

	at = read_item(walk, plan, D2C_MEMBERS, at, &item);
	if (at)
		d2c_builder_add_item(walk->builder, &item);
	return at;
}

/* Passes what bodies of functions are made of: short expressions and small numbers. */
ALWAYS_INLINE const uint8_t *pass_steps(const struct walk *walk, const struct d2c_plan *plan,
					const uint8_t *at)
{
	const struct d2c_step *step = walk->reader->plans.steps.at + plan->first_step;
	size_t left = (size_t)(walk->end - at), size = 0;

	for (uint32_t i = 0; i < plan->step_count; i++, step++) {
		size += step->skip_before;
		if (d2c_form_is_fixed(step->form))
			size += step->form.storage;
		else if (size + 1 >= left)
			return NULL;
		else if (step->form.storage == D2C_STORED_ULEB && at[size + (at[size] >> 7)] < 0x80)
			size += 1 + (at[size] >> 7);
		else if (step->form.storage == D2C_STORED_BLOCK_ULEB && at[size] < 0x80)
			size += 1 + (size_t)at[size];
		else
			return NULL;
	}
	size += plan->skip_after;
	return size <= left ? at + size : NULL;
}

/* Gives the next DIE, or NULL. */
ALWAYS_INLINE const uint8_t *quick_skip(struct walk *walk, const struct d2c_plan *plan,
					const uint8_t *at)
{
	at = plan->is_fixed ? at + plan->size : pass_steps(walk, plan, at);
	walk->builder->depth += at && plan->has_children;
	return at;
}

ALWAYS_INLINE bool is_skipped(const struct d2c_builder *builder, const struct d2c_plan *plan)
{
	switch (plan->action) {
	case D2C_SKIP:
		return true;
	case D2C_SKIP_LOCAL:
		return builder->open_functions && !builder->for_others;
	case D2C_BUILD_ITEM:
	case D2C_QUICK_ITEM:
		return plan->item_class != D2C_DIMENSIONS &&
		       !d2c_builder_takes(builder, plan->item_class);
	default:
		return false;
	}
}

static bool read_steps(const struct d2c_reader *reader, const struct d2c_plan *plan,
		       struct d2c_cursor *in, struct d2c_die *die)
{
	const struct d2c_unit *unit = reader->builder.tree->unit;

	for (uint32_t i = 0; i < plan->step_count; i++) {
		const struct d2c_step *step = &reader->plans.steps.at[plan->first_step + i];

		d2c_take(in, step->skip_before);
		if (!d2c_read_value(in, step->form, step->implicit, unit,
				    d2c_die_slot(die, step->field)))
			return false;
	}
	d2c_take(in, plan->skip_after);
	return true;
}

/* Reads any DIE or null entry with every check. Gives the next, or the end after a failure. */
static const uint8_t *read_carefully(struct d2c_reader *reader, const uint8_t *start,
				     const uint8_t *at, const uint8_t *end)
{
	struct d2c_builder *builder = &reader->builder;
	const struct d2c_unit *unit = builder->tree->unit;
	struct d2c_cursor in = { at, end, unit->source->object->big_endian, false };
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
	if (!read_steps(reader, plan, &in, &reader->die))
		d2c_builder_fail(builder, offset, "an attribute has a form that we do not know");
	else if (in.overrun)
		d2c_builder_fail(builder, offset, "the entry runs past the end of its unit");
	else if (offset != unit->header_size && is_skipped(builder, plan))
		builder->depth += plan->has_children;
	else
		d2c_builder_add(builder, &reader->die);
	return builder->stopped ? end : in.at;
}

/* Takes the DIE's short cut, if it has one. Gives the next DIE, or NULL. */
ALWAYS_INLINE const uint8_t *take_short_cut(struct walk *walk, const uint8_t *die)
{
	const struct d2c_plans *plans = &walk->reader->plans;
	const uint8_t *at = die + 1;
	const struct d2c_plan *plan;
	size_t code = *die;

	if (code >= 0x80) {
		code = (code & 0x7f) | (size_t)*at << 7;
		if (*at++ >= 0x80 || code >= plans->by_code.count)
			return NULL;
	}
	plan = &plans->by_code.at[code];
	if (plan->action == D2C_QUICK_TYPE)
		return walk->short_cuts ? quick_type(walk, plan, die, at) : NULL;
	if (plan->action == D2C_QUICK_DECLARATION)
		return quick_declaration(walk, plan, die, at);
	if (is_skipped(walk->builder, plan))
		return quick_skip(walk, plan, at);
	return plan->quick_item == D2C_MEMBERS ? quick_member(walk, plan, at) : NULL;
}

/*
 * The builder may use up room that was made for the stretch, so that is checked after each DIE.
 * Every record of a short cut takes at least a byte, so this much is always enough for one more.
 */
ALWAYS_INLINE bool has_room(const struct d2c_tree *tree)
{
	return tree->items.capacity - tree->items.count > STRETCH_SIZE &&
	       tree->nodes.capacity > tree->nodes.count &&
	       tree->declarations.capacity > tree->declarations.count;
}

static bool make_room(struct d2c_tree *tree)
{
	return tree->items.count < UINT32_MAX / 2 && tree->nodes.count < D2C_INDEX_FOREIGN / 4 &&
	       D2C_RESERVE(&tree->items, tree->items.count + STRETCH_SIZE + 1024) &&
	       D2C_RESERVE(&tree->nodes, tree->nodes.count + 1024) &&
	       D2C_RESERVE(&tree->declarations, tree->declarations.count + 1024);
}

/* A short cut's loads went unchecked until now. Nothing has followed them yet. */
ALWAYS_INLINE void check_stretch(const struct walk *walk, const uint8_t *from)
{
	if (walk->highest_reference >= walk->tree->unit->size)
		d2c_builder_fail(walk->builder, offset_of(walk, from),
				 "a reference after this place leads outside its unit");
	if (walk->highest_string && walk->highest_string >= walk->builder->keys->strings.size)
		d2c_builder_fail(walk->builder, offset_of(walk, from),
				 "a name after this place lies outside .debug_str");
}

__attribute__((noinline)) static const uint8_t *read_stretch(struct walk walk, const uint8_t *from)
{
	const uint8_t *at = from;

	while (at < walk.limit && has_room(walk.tree)) {
		const uint8_t *next;

		if (!*at) {
			d2c_builder_end_children(walk.builder);
			at++;
			continue;
		}
		next = take_short_cut(&walk, at);
		at = next ? next : read_carefully(walk.reader, walk.start, at, walk.end);
	}
	check_stretch(&walk, from);
	return at;
}

/* A copy is cheaper than mapping the pages, lands in the cache, and does not add to the RSS. */
static const uint8_t *unit_bytes(struct d2c_reader *reader, const struct d2c_unit *unit)
{
	const struct d2c_object *object = unit->source->object;

	if (unit->size <= MAX_COPIED_UNIT && d2c_section_is_in_file(object, unit->section) &&
	    d2c_buffer_reserve(&reader->unit_copy, unit->size) &&
	    pread(object->fd, reader->unit_copy.data, unit->size,
		  (off_t)(unit->section->offset + unit->offset)) == (ssize_t)unit->size)
		return reader->unit_copy.data;
	return unit->section_bytes.data + unit->offset;
}

static void find_string_offsets(struct walk *walk)
{
	const struct d2c_unit *unit = walk->tree->unit;
	struct d2c_bytes table = unit->source->sections[D2C_DEBUG_STR_OFFSETS];
	uint64_t base = walk->tree->facts.str_offsets_base;

	if (unit->offset_size == 4 && base < table.size) {
		walk->string_offsets = table.data + base;
		walk->string_count = (table.size - base) / 4;
	}
}

void d2c_read_natively(struct d2c_reader *reader)
{
	struct d2c_builder *builder = &reader->builder;
	struct d2c_tree *tree = builder->tree;
	const struct d2c_unit *unit = tree->unit;
	bool string_keys = unit->source->role == D2C_SOURCE_MAIN && builder->keys->strings.size;
	struct walk walk = { .reader = reader, .builder = builder, .tree = tree };
	const uint8_t *at;

	if (!d2c_plans_compile(&reader->plans, unit, string_keys, builder->err)) {
		builder->failed = builder->stopped = true;
		return;
	}
	walk.start = unit_bytes(reader, unit);
	walk.end = walk.start + unit->size;
	at = walk.start + unit->header_size;
	if (at < walk.end)
		at = read_carefully(reader, walk.start, at, walk.end);
	find_string_offsets(&walk);
	/* Only in C are a type's name and length what its own DIE says. */
	walk.short_cuts = d2c_language_is_c(tree->facts.language);
	while (walk.end - at > D2C_QUICK_REACH && !builder->stopped) {
		walk.limit = at + D2C_MIN(walk.end - at - D2C_QUICK_REACH, STRETCH_SIZE);
		if (make_room(tree))
			at = read_stretch(walk, at);
		else
			tree->failed = builder->stopped = true;
	}
	while (at < walk.end && !builder->stopped)
		at = read_carefully(reader, walk.start, at, walk.end);
}
