/* A reader decodes one unit at a time into a tree. It belongs to one thread. */
#pragma once

#include "dwarf/decode/libdwarf.h"
#include "dwarf/decode/native.h"

struct d2c_reader {
	struct d2c_builder builder;
	struct d2c_native_reader native;
	struct d2c_libdwarf *libdwarf[D2C_DWARF_ROLES];
};

/* Readies a zeroed reader for a scan, or a used one for another. */
void d2c_reader_start(struct d2c_reader *reader, const struct d2c_scan_options *options,
		      const struct d2c_keys *keys);
void d2c_reader_free(struct d2c_reader *reader);
/* Call before a file is closed. */
void d2c_reader_forget(struct d2c_reader *reader);

/* Decodes the unit that the tree was started for, by the reader that the options name. */
bool d2c_read_unit(struct d2c_reader *reader, struct d2c_tree *tree, bool for_others,
		   struct d2c_error *err);

/* The unit's shared tree, decoded by `reader` if this is the first call. NULL on failure. */
const struct d2c_tree *d2c_shared_tree(struct d2c_reader *reader, struct d2c_unit *unit,
				       struct d2c_error *err);
void d2c_free_shared_trees(struct d2c_dwarf_file *file);
