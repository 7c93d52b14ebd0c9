/* Outside C a type's name includes its namespaces and classes, and its template arguments. */
#pragma once

#include "dwarf/build/state.h"

/* Call before keys take on other meanings, as in another scan. */
void d2c_qualified_names_free(struct d2c_qualified_names *names);

/* The name of a type in the top frame's scope, whose DIE is at the offset. */
d2c_key d2c_name_in_scope(struct d2c_builder *builder, d2c_key own_name, uint32_t offset);
/* As much of the name as is known by now. */
d2c_key d2c_qualified_name(struct d2c_builder *builder, const struct d2c_die *die);
/* Those that a node has for lying where the builder stands. */
static inline unsigned d2c_scope_marks(const struct d2c_builder *builder)
{
	return builder->open_functions || builder->top.is_private ? D2C_MARK_LOCAL : 0;
}

/* Whether a forward here, of that whole name, is one that no other unit can define. */
bool d2c_is_private_forward(const struct d2c_builder *builder, d2c_key name);
/* Notes of the DIE's new node whose it is, what its name still lacks, and how others spell it. */
void d2c_place_in_scope(struct d2c_builder *builder, const struct d2c_die *die, uint32_t position);
/* The top frame is an array, and the DIE its first dimension. */
void d2c_note_bound(struct d2c_builder *builder, const struct d2c_die *die);
/* The DIE's frame has just been opened. */
void d2c_enter_namespace(struct d2c_builder *builder, const struct d2c_die *die);
void d2c_enter_class(struct d2c_builder *builder, uint32_t offset);
/* The top frame takes arguments. */
void d2c_add_template_argument(struct d2c_builder *builder, const struct d2c_die *die);
