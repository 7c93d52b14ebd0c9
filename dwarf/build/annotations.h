/*
 * Annotations in every placement end here, as TYPE_TAG and DECL_TAG nodes and as tags on
 * declarations. Nothing after this can tell the placements apart.
 */
#pragma once

#include "dwarf/build/state.h"

/* Notes a DIE that is an annotation. */
void d2c_annotations_add_entry(struct d2c_builder *builder, const struct d2c_die *die);
/* Notes the annotations among a DIE's attributes. */
void d2c_annotations_add_attributes(struct d2c_builder *builder, const struct d2c_die *die,
				    struct d2c_owner owner);
/* Once the whole unit is read, changes the tree as its annotations say. */
void d2c_annotations_apply(struct d2c_builder *builder);
