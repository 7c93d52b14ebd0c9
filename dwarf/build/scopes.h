/* Outside C a type's name includes its namespaces and classes, and its template arguments. */
#pragma once

#include "dwarf/build/state.h"

/* As much of the name as is known by now. */
d2c_key d2c_qualified_name(struct d2c_builder *builder, const struct d2c_die *die);
/* Notes what the name of the DIE's new node still lacks. */
void d2c_note_late_scope(struct d2c_builder *builder, const struct d2c_die *die, uint32_t position);
/* The DIE is a namespace or a class, and its frame has just been opened. */
void d2c_enter_scope(struct d2c_builder *builder, const struct d2c_die *die);
/* The top frame takes arguments. */
void d2c_add_template_argument(struct d2c_builder *builder, const struct d2c_die *die);
