/* What each DIE adds to a tree. Each function says what the DIE became. */
#pragma once

#include "dwarf/build/builder.h"

/* The node that a tag makes, where the tag alone decides. */
struct d2c_type_tag {
	uint8_t kind;  /* D2C_VOID: the tag is no type */
	uint8_t takes; /* enum d2c_item_class */
	bool named, sized, refers;
};

struct d2c_type_tag d2c_describe_type_tag(uint32_t tag);

struct d2c_owner d2c_build_type(struct d2c_builder *builder, const struct d2c_die *die);
struct d2c_owner d2c_build_member(struct d2c_builder *builder, const struct d2c_die *die);
struct d2c_owner d2c_build_enumerator(struct d2c_builder *builder, const struct d2c_die *die);
struct d2c_owner d2c_build_dimension(struct d2c_builder *builder, const struct d2c_die *die);
/* Notes that the struct or union of the top frame has members that are left out. */
void d2c_mark_partial(struct d2c_builder *builder);

struct d2c_owner d2c_build_function(struct d2c_builder *builder, const struct d2c_die *die);
struct d2c_owner d2c_build_variable(struct d2c_builder *builder, const struct d2c_die *die);
struct d2c_owner d2c_build_parameter(struct d2c_builder *builder, const struct d2c_die *die);
