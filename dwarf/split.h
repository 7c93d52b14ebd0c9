/* The files over which an object's DWARF is split: its own, dwz's, and .dwo or .dwp files. */
#pragma once

#include "dwarf/unit/file.h"
#include "dwarf/unit/options.h"

/*
 * Opens an object's DWARF, with what dwz set aside and the .dwp package, if it has those. The
 * three start as d2c_dwarf_file_open() asks, and the caller closes them, even on failure.
 */
bool d2c_open_dwarf_files(struct d2c_object *object, const struct d2c_scan_options *options,
			  unsigned threads, struct d2c_dwarf_file *main,
			  struct d2c_dwarf_file *shared, struct d2c_dwarf_file *package,
			  struct d2c_error *err);

/*
 * Opens the .dwo file of a skeleton: where it was compiled, under `root` if that is not NULL, or
 * beside the object. On failure too, the caller closes the file.
 */
bool d2c_open_dwo(const struct d2c_object *object, const char *root, const char *directory,
		  const char *name, struct d2c_dwarf_file *dwo, struct d2c_error *err);
