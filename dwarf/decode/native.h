/* The native reader: walks a unit by its plans. */
#pragma once

#include "dwarf/decode/plans.h"

/* A zeroed struct is ready. */
struct d2c_native_reader {
	struct d2c_die die;
	struct d2c_plans plans;
	struct d2c_buffer unit_copy;
};

/* Feeds the started builder, and leaves any failure in it. */
void d2c_read_natively(struct d2c_native_reader *reader, struct d2c_builder *builder);
/* The same for the DIE at that offset of the unit, and its children. */
void d2c_read_entry_natively(struct d2c_native_reader *reader, struct d2c_builder *builder,
			     uint32_t offset);
