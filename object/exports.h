/*
 * The symbols that a file offers to others: those defined in .dynsym, those in the export tables
 * of a Linux kernel or module, or the visible global ones of any other relocatable object.
 *
 * - They are sorted by name, and then by version.
 * - Their texts last as long as the object.
 */
#pragma once

#include "object/symtab.h"
#include "support/array.h"

struct d2c_export {
	const char *name;
	const char *version; /* "" if it has none */
	bool is_old_version; /* name@VERSION, which only programs that were linked earlier use */
	uint16_t version_number; /* as .gnu.version has it; 0 without that */
	uint32_t index;		 /* in the table; 0 if a stripped kernel has no symbol for it */
};

struct d2c_exports {
	struct d2c_symtab table;
	D2C_ARRAY(struct d2c_export) list;
};

/* A file may have none. The caller frees exports->list.at, even on failure. */
bool d2c_exports_read(const struct d2c_object *object, struct d2c_exports *exports,
		      struct d2c_error *err);
/* The name by which its users ask for a library, or NULL. */
const char *d2c_object_soname(const struct d2c_object *object);
/* The first of that name, or NULL. */
const struct d2c_export *d2c_exports_find(const struct d2c_exports *exports, const char *name);
