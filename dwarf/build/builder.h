/*
 * The builder turns a unit's DIEs into a tree. A reader calls d2c_builder_add() for each DIE in
 * order, and d2c_builder_end_children() for each null entry.
 */
#pragma once

#include "dwarf/build/state.h"

void d2c_builder_free(struct d2c_builder *builder);

/* The tree has just been started. */
void d2c_builder_start(struct d2c_builder *builder, struct d2c_tree *tree, bool for_others,
		       struct d2c_error *err);
void d2c_builder_add(struct d2c_builder *builder, const struct d2c_die *die);
bool d2c_builder_finish(struct d2c_builder *builder);

/* What follows is for the native reader, whose fast paths write into the tree. */

/* The node that a tag makes, where the tag alone decides. */
struct d2c_tag_traits {
	uint8_t kind;  /* D2C_VOID: the tag is no type */
	uint8_t takes; /* enum d2c_item_class */
	bool named, sized, refers;
	uint16_t flags;
};

struct d2c_tag_traits d2c_traits_of_tag(uint32_t tag);
/* For a tag that has no traits, and a DIE with these fields. */
bool d2c_may_be_vendor_type(uint32_t tag, uint64_t fields);

/* Call when `depth` is already that of the children. */
void d2c_builder_open(struct d2c_builder *builder, struct d2c_owner owner,
		      enum d2c_item_class takes);
void d2c_builder_close(struct d2c_builder *builder);
/* Gives the top frame's owner that many items, just appended to the tree's. Names the last. */
struct d2c_owner d2c_builder_claim_items(struct d2c_builder *builder, uint32_t added);
/* Turns the array node's items, its dimensions, into nested arrays. */
void d2c_builder_finish_array(struct d2c_builder *builder, uint32_t position);

/* Whether a pointer that states no size is smaller than the file's. Wider addresses say nothing. */
static inline bool d2c_has_short_addresses(const struct d2c_builder *builder)
{
	return builder->tree->unit->address_size < builder->keys->pointer_size;
}

static inline bool d2c_builder_takes(const struct d2c_builder *builder, enum d2c_item_class class)
{
	return builder->depth == builder->top.child_depth && builder->top.takes == class;
}

/* For a function that is neither artificial nor defaulted, before its frame is opened. */
static inline void d2c_builder_note_method(struct d2c_builder *builder, d2c_key name)
{
	if (d2c_builder_takes(builder, D2C_MEMBERS) && !builder->top.states_passing &&
	    !D2C_PUSH(&builder->methods, (struct d2c_method){ name, builder->top.owner.position }))
		builder->tree->failed = builder->stopped = true;
}

static inline void d2c_builder_end_children(struct d2c_builder *builder)
{
	if (builder->depth == builder->top.child_depth)
		d2c_builder_close(builder);
	builder->depth -= builder->depth > 0;
}
