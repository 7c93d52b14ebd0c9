/* Split DWARF: finding the unit that a skeleton stands for, in a .dwo or a .dwp file. */
#pragma once

#include "dwarf/unit/file.h"

/* Tells each unit of a .dwp file where its parts of the sections are. A .dwo file needs nothing. */
bool d2c_read_package_indexes(struct d2c_dwarf_file *file, struct d2c_error *err);

/* Opens PATH.dwp beside the object or its stripped file. With none, leaves the file zeroed. */
bool d2c_open_package(const struct d2c_object *object, struct d2c_dwarf_file *package,
		      struct d2c_error *err);

/*
 * Opens the .dwo file of a skeleton: where it was compiled, under `root` if that is not NULL, or
 * beside the object. On failure too, the caller closes the file.
 */
bool d2c_open_dwo(const struct d2c_object *object, const char *root, const char *directory,
		  const char *name, struct d2c_dwarf_file *dwo, struct d2c_error *err);
