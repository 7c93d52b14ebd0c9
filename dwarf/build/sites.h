/* What the DIEs of inlined code add to a tree. Only a builder that `wants_sites` calls these. */
#pragma once

#include "dwarf/build/state.h"

/* A function that may hold sites. Gives the `host` of its frame. */
uint32_t d2c_add_host(struct d2c_builder *builder, const struct d2c_die *die);
/* A DW_TAG_inlined_subroutine. Gives its number in the tree, from 1; 0 if it has no code. */
uint32_t d2c_add_site(struct d2c_builder *builder, const struct d2c_die *die);
/* A parameter of the top frame's site. */
void d2c_add_argument(struct d2c_builder *builder, const struct d2c_die *die);
