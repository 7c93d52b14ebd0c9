/* Finding the file of a module that a process has loaded, or that a program needs. */
#pragma once

#include "abi/fdpic/load_map.h"
#include "abi/fdpic/module.h"

/* Where the files of other modules may be, besides the program's directory. */
struct d2c_module_search {
	const char *sysroot;
	D2C_ARRAY(const char *) libraries;
};

/*
 * Opens the first file for the module `name` that is FDPIC and, unless `map` is NULL, fits it.
 * NULL if there is none. Its types are not loaded.
 */
struct d2c_fdpic_module *d2c_find_module_file(const struct d2c_module_search *search,
					      const char *program, const char *name,
					      const struct d2c_load_map *map);
