/* Reads an object's DWARF into interned shapes and a list of definitions. */
#pragma once

#include "dwarf/results.h"
#include "dwarf/unit/options.h"

struct d2c_object;

/*
 * Keeps the buffers and caches of finished scans for later ones.
 * Threads may share it. All its scans' name pools must have one base.
 */
struct d2c_scan_cache;

/* NULL without memory, which scans accept too. */
struct d2c_scan_cache *d2c_scan_cache_new(void);
void d2c_scan_cache_free(struct d2c_scan_cache *cache);

/*
 * `shapes` is empty or a stock's, and `definitions` is zeroed; the caller frees both, even on
 * failure. The definitions' types are shape ids. Nothing in the results borrows from the object.
 * An object without DWARF fails with D2C_ERROR_NO_DWARF.
 */
bool d2c_dwarf_scan(struct d2c_object *object, const struct d2c_scan_options *options,
		    struct d2c_shapes *shapes, struct d2c_definitions *definitions,
		    struct d2c_scan_report *report, struct d2c_error *err);
