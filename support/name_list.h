/*
 * Names that a user lists in a file: one on each line, or as Linux's Module.symvers has them.
 *
 * - Line ends, blank lines, lines that start with '#' and the amount of space make no difference.
 * - The names are in the file's order, with any repeats, and none is empty.
 */
#pragma once

#include "support/array.h"
#include "support/error.h"

/* A zeroed list is empty. It owns its names. */
typedef D2C_ARRAY(char *) d2c_name_list;

/* These append copies. */
bool d2c_name_list_add(d2c_name_list *list, const char *name, struct d2c_error *err);
bool d2c_name_list_append(d2c_name_list *list, const d2c_name_list *more, struct d2c_error *err);
/* Appends each name of "a,b". A comma within brackets is a template's or a pattern's. */
bool d2c_name_list_split(d2c_name_list *list, const char *text, struct d2c_error *err);
/* Appends the file's names; "-" is standard input. An error names the file, as does having none. */
bool d2c_name_list_read(d2c_name_list *list, const char *path, struct d2c_error *err);
/* Leaves the list empty and usable. */
void d2c_name_list_free(d2c_name_list *list);
