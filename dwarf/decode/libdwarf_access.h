/* Hands libdwarf the sections that object/ has already decompressed and relocated. */
#pragma once

#include "dwarf/unit/codes.h"
#include "dwarf/unit/file.h"

#if __has_include(<libdwarf.h>)
#include <libdwarf.h>
#else
#include <libdwarf/libdwarf.h>
#endif

struct d2c_libdwarf;

/*
 * A handle that can read the unit. `cache` has an entry for each role of source, at first NULL,
 * which keeps the handle for the next unit of that section. d2c_libdwarf_free() releases one.
 */
bool d2c_libdwarf_open(struct d2c_libdwarf **cache, const struct d2c_unit *unit, Dwarf_Debug *debug,
		       struct d2c_error *err);
