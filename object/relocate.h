/* Doing for a debug section what a linker would. */
#pragma once

#include "object/object.h"

/* Applies all of the section's relocations to a decompressed copy of its contents. */
bool d2c_relocate(const struct d2c_object *object, const struct d2c_section *section,
		  uint8_t *contents, size_t size, struct d2c_error *err);
