/*
 * A relocatable object may have several debug sections of one name, as in COMDAT groups. They are
 * the parts of one section, and lie in it end to end, in the order of the section table.
 */
#pragma once

#include "object/object.h"

struct d2c_part {
	uint64_t start; /* in the whole, once decompressed */
	uint32_t next;	/* the index of the section behind it, or 0 */
};

/* By section index, and zeroed for a section that is no part of another. NULL on failure. */
const struct d2c_part *d2c_object_parts(const struct d2c_object *object, struct d2c_error *err);
