/* Following an attribute's value into other sections and units. Faults stop the builder. */
#pragma once

#include "dwarf/build/state.h"
#include "support/cursor.h"

/* "" on failure. Valid while the unit is being read. */
const char *d2c_value_text(struct d2c_builder *builder, const struct d2c_die *die,
			   const struct d2c_value *value);
/* "" too if it has none. */
const char *d2c_die_name(struct d2c_builder *builder, const struct d2c_die *die);
/* These give 0 for an absent field. */
d2c_key d2c_field_key(struct d2c_builder *builder, const struct d2c_die *die, enum d2c_field field);
d2c_handle d2c_field_handle(struct d2c_builder *builder, const struct d2c_die *die,
			    enum d2c_field field);
uint64_t d2c_field_address(struct d2c_builder *builder, const struct d2c_die *die,
			   enum d2c_field field);

/* The unit that a reference leads into, and its offset there. NULL on failure. */
struct d2c_unit *d2c_value_target(struct d2c_builder *builder, uint32_t die_offset,
				  const struct d2c_value *value, uint32_t *offset);
/* The handle of what a reference in the DIE at `offset` leads to. 0 on failure. */
d2c_handle d2c_follow_reference(struct d2c_builder *builder, uint32_t offset,
				enum d2c_value_class class, uint64_t number);
uint64_t d2c_indexed_address(struct d2c_builder *builder, const struct d2c_die *die,
			     uint64_t index);
/* The address whose index comes next. One that the file lacks is no fault, but D2C_DISCARDED. */
uint64_t d2c_take_indexed_address(const struct d2c_tree *tree, struct d2c_cursor *in);
/* Entry `index` of a table of `size`-byte entries at `base`. False if it lies outside. */
bool d2c_table_entry(const struct d2c_unit *unit, struct d2c_bytes section, uint64_t base,
		     uint64_t index, size_t size, uint64_t *entry);

/* A split unit that is read without its skeleton has none. */
static inline bool d2c_has_addresses(const struct d2c_tree *tree)
{
	return !tree->root.addresses->has_split_names;
}
