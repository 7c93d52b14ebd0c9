/* The text that an attribute, or a field of a line table, stands for. */
#pragma once

#include "dwarf/build/values.h"

/* `index_base` is where the unit's string offsets start. "" if the value is no string. */
static inline const char *d2c_text_in_unit(const struct d2c_unit *unit, uint64_t index_base,
					   const struct d2c_value *value)
{
	const struct d2c_dwarf_file *file = unit->file;
	uint64_t offset = value->number;
	const char *text = NULL;

	if (value->class == D2C_VALUE_TEXT)
		text = (const char *)value->bytes;
	else if (value->class == D2C_VALUE_LINE_STRING_OFFSET)
		text = d2c_string_at(file->sections[D2C_DEBUG_LINE_STR], offset);
	else if (value->class == D2C_VALUE_SHARED_STRING_OFFSET && file->shared)
		text = d2c_string_at(file->shared->sections[D2C_DEBUG_STR], offset);
	else if (value->class == D2C_VALUE_STRING_OFFSET ||
		 (value->class == D2C_VALUE_STRING_INDEX &&
		  d2c_table_entry(unit, file->sections[D2C_DEBUG_STR_OFFSETS], index_base, offset,
				  unit->offset_size, &offset)))
		text = d2c_string_at(file->sections[D2C_DEBUG_STR], offset);
	return text ? text : "";
}
