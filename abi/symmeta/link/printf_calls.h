/*
 * SMT_PRINTF_FMT entries from an object's relocations, for code that refers to a printf.
 *
 * - Relocations do not say which string is the format, so all that the code refers to count.
 * - Code that refers to no string, or to a vprintf or wprintf, gets every specifier of C.
 * - The unit is the section, as it is for the linker. A function that has an entry keeps it.
 */
#pragma once

#include "abi/symmeta/table.h"

bool d2c_find_printf_calls(struct d2c_meta_table *table, struct d2c_error *err);
