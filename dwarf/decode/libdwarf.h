/* The second reader: libdwarf decodes the DIEs, so that it checks the native reader's work. */
#pragma once

#include "dwarf/build/builder.h"

struct d2c_libdwarf;

/*
 * Feeds the started builder the DIE at that offset of its unit, with its children, and leaves any
 * failure in it. `cache` has an entry for each role of file, at first NULL, which
 * d2c_libdwarf_free() releases.
 */
void d2c_read_with_libdwarf(struct d2c_libdwarf **cache, struct d2c_builder *builder,
			    uint32_t offset);
void d2c_libdwarf_free(struct d2c_libdwarf *libdwarf);
