/*
 * Applies the relocations of a debug section, as a linker would: to all of it, or to any range.
 *
 * A range gets the bytes that it has in the whole, whatever the order of the records.
 */
#pragma once

#include "object/parts.h"

/* `contents` are all of the section's, decompressed. */
bool d2c_relocate(const struct d2c_object *object, const struct d2c_section *section,
		  const struct d2c_part *parts, uint8_t *contents, size_t size,
		  struct d2c_error *err);

/*
 * Checks every record of an uncompressed section's relocations, and notes where each run of them
 * applies. It leaves no `relocation_spans` unless they are many, sound, plain and roughly in order.
 */
bool d2c_index_relocations(const struct d2c_object *object, const struct d2c_section *section,
			   const struct d2c_part *parts, unsigned threads, struct d2c_error *err);
/* `contents` are those from `offset` on, of a section that has `relocation_spans`. */
bool d2c_relocate_range(const struct d2c_object *object, const struct d2c_section *section,
			uint64_t offset, uint8_t *contents, size_t size, struct d2c_error *err);
