/*
 * The C files that an object was made from, as its STT_FILE symbols name them. The illumos tools
 * insist on types for each, so that a file compiled without -g does not go unnoticed.
 */
#pragma once

#include "graph/names.h"
#include "object/symtab.h"

/* The files that may lack types. Initialise `base_names` as a pool, and free it as one. */
struct d2c_excused_sources {
	bool all;
	struct d2c_names base_names;
};

/* Adds the names that a file lists one a line, where '#' starts a comment. */
bool d2c_read_excused_sources(struct d2c_excused_sources *excused, const char *path,
			      struct d2c_error *err);

/* Whether it is what clang -flto makes in place of an object. False if it cannot be read. */
bool d2c_is_bitcode_file(const char *path);

bool d2c_has_c_source(const struct d2c_symtab *table);
/*
 * The base name of the first C file that is not in `described`, which may be NULL, nor excused,
 * nor one of the toolchain's start files; or NULL.
 */
const char *d2c_find_undescribed_source(const struct d2c_symtab *table,
					const struct d2c_names *described,
					const struct d2c_excused_sources *excused);
