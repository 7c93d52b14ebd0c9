/* The names of a unit's source files, from the header of its line table. */
#pragma once

#include "dwarf/unit/file.h"

/* Either part may be "". The directory is relative to that of the compilation, unless absolute. */
struct d2c_file_name {
	const char *directory, *name;
};

/* By the number that DW_AT_decl_file has. The texts are borrowed from the DWARF. */
typedef D2C_ARRAY(struct d2c_file_name) d2c_file_names;

/* Replaces the list with that of the table at `offset`. A file without tables gives none. */
bool d2c_read_file_names(const struct d2c_unit *unit, uint64_t offset, uint64_t index_base,
			 d2c_file_names *files, struct d2c_error *err);
