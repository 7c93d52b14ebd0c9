/*
 * Finding the files that hold an object's DWARF.
 *
 * - A file that does not match the object is passed over. If none matches, the error says what was
 *   wrong with the first.
 * - The caller closes what is found, which borrows the object's path.
 */
#pragma once

#include "object/object.h"

/* As the options of these names. Any may be NULL. */
struct d2c_debug_search {
	const char *debug_file;
	const char *debug_dir; /* default /usr/lib/debug */
	const char *root;      /* goes before debug_dir, and before absolute paths in the files */
};

/*
 * The separate debug file: the one named, else the first that the build id or the debug link
 * leads to. One that belongs to another build is refused. With none, D2C_ERROR_NO_DWARF.
 */
bool d2c_open_debug_file(const struct d2c_object *object, const struct d2c_debug_search *places,
			 struct d2c_object **out, struct d2c_error *err);

/*
 * The file that dwz made the object share, by .gnu_debugaltlink or .debug_sup.
 * Succeeds with *out NULL if the object names none.
 */
bool d2c_open_shared_debug_file(const struct d2c_object *object, const char *root,
				const char *debug_dir, struct d2c_object **out,
				struct d2c_error *err);
