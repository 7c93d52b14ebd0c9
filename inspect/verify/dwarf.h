/* Comparing a container with the DWARF, as the container's writer would have read it. */
#pragma once

#include "inspect/verify/check.h"

/* A file's DWARF, which serves all its containers. At first it is zeroed; the caller frees `types`.
 */
struct d2c_dwarf_reading {
	struct d2c_dwarf_types types;
	struct d2c_scan_options options; /* that they were read with */
	bool is_read;
};

bool d2c_check_against_dwarf(struct d2c_check *check, const struct d2c_inferred_options *inferred,
			     struct d2c_dwarf_reading *dwarf, struct d2c_error *err);
