/*
 * The modules of an FDPIC process, and where they lie.
 *
 * - The first module is the program that was named, which has a file.
 * - Any other has a file only if one was found that fits its load map.
 */
#pragma once

#include "abi/fdpic/load_map.h"
#include "abi/fdpic/module.h"
#include "abi/findings.h"

/* Where the files of other modules may be, besides the program's directory. */
struct d2c_module_search {
	const char *sysroot;
	D2C_ARRAY(const char *) libraries;
};

struct d2c_memory_dump {
	uint32_t address;
	const char *path;
};

/* All may be zero. An address of 0 is one that is not given. */
struct d2c_process_options {
	const char *core;
	D2C_ARRAY(struct d2c_memory_dump) dumps;
	/* The program's load map: at most one of these. */
	uint32_t load_map;
	const char *load_map_file, *segments;
	uint32_t interpreter_load_map;
	/* The way to the chain of modules. */
	uint32_t r9, r_debug;
	struct d2c_module_search search;
};

struct d2c_loaded_module {
	char *name; /* the path of its file, or else the name that the process has for it */
	struct d2c_fdpic_module *file;
	struct d2c_load_map map;
	uint32_t got; /* in the process; 0 if it is not known */
};

struct d2c_process {
	struct d2c_memory memory;
	D2C_ARRAY(struct d2c_loaded_module) modules;
	struct {
		uint32_t address, brk, ldbase;
	} r_debug;		      /* all 0 if none was found */
	struct d2c_findings warnings; /* of what had to be done without */
};

/* The caller closes the process, even on failure. */
bool d2c_process_open(const char *program, const struct d2c_process_options *options,
		      struct d2c_process *process, struct d2c_error *err);
void d2c_process_close(struct d2c_process *process);

/*
 * Opens the first file for the module `name` that is FDPIC and, unless `map` is NULL, fits it.
 * NULL if there is none. Its types are not loaded.
 */
struct d2c_fdpic_module *d2c_find_module_file(const struct d2c_module_search *search,
					      const char *program, const char *name,
					      struct d2c_load_map *map);
