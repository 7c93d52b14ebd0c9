/* Outside C a type's name includes its namespaces and classes, and its template arguments. */
#pragma once

#include "dwarf/build/state.h"

/* Call before keys take on other meanings, as in another scan. */
void d2c_qualified_names_free(struct d2c_qualified_names *names);

/* The name of a type in the top frame's scope, whose DIE is at the offset. */
d2c_key d2c_name_in_scope(struct d2c_builder *builder, d2c_key own_name, uint32_t offset);
/* As much of the name as is known by now. */
d2c_key d2c_qualified_name(struct d2c_builder *builder, const struct d2c_die *die);
/* Notes what the name of the DIE's new node still lacks. */
void d2c_note_late_scope(struct d2c_builder *builder, const struct d2c_die *die, uint32_t position);
/* The DIE's frame has just been opened. */
void d2c_enter_namespace(struct d2c_builder *builder, const struct d2c_die *die);
void d2c_enter_class(struct d2c_builder *builder, uint32_t offset);
/* The top frame takes arguments. */
void d2c_add_template_argument(struct d2c_builder *builder, const struct d2c_die *die);
