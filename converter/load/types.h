/*
 * The types of any file as one neutral graph: from DWARF or a container, in an object or bare.
 *
 * - The graph has no parent: a child's holds its parent's types too, under the lower ids.
 * - Functions and variables are D2C_FUNC and D2C_VAR records. Where a format has them by slot they
 *   are named after the symbols, so a bare container gives none.
 * - DWARF may lie in a separate debug file.
 */
#pragma once

#include "converter/load/dwarf.h"
#include "converter/load/source.h"

/* A zeroed struct gives the defaults. */
struct d2c_load_options {
	const struct d2c_format *format; /* may be &d2c_dwarf_format; NULL for the file's default */
	const char *parent;		 /* needed for a child, and ignored for anything else */
	const char *grandparent;	 /* likewise, where the parent is a child */
	struct d2c_format_options formats; /* as far as they bear on reading */
	/* For DWARF. */
	struct d2c_scan_options scan;
	const char *debug_file;
	struct d2c_record_options records;
};

struct d2c_types {
	const struct d2c_format *format; /* that they came from */
	struct d2c_object *object;	 /* NULL for a bare container */
	struct d2c_graph *graph;
	d2c_id first_own; /* ids below it are the parent's */

	/* What the above borrow. */
	struct d2c_dwarf_types dwarf;
	struct d2c_graph raised;
	struct d2c_symbol_types symbols;
	struct d2c_source *own_source;
};

/*
 * Fails with D2C_ERROR_NO_DWARF or D2C_ERROR_NO_CONTAINER if the file lacks what was asked for,
 * and with D2C_ERROR_NOT_ELF if it is no object or container. On failure *out is NULL.
 * The paths are borrowed.
 */
bool d2c_types_of_file(const char *path, const struct d2c_load_options *options,
		       struct d2c_types **out, struct d2c_error *err);
/* The same for an object that is open, and outlives *out. */
bool d2c_types_of_object(struct d2c_object *object, const struct d2c_load_options *options,
			 struct d2c_types **out, struct d2c_error *err);
/* The format to read: the one that is named, else the file's default. Gives the source the options.
 */
const struct d2c_format *d2c_choose_format(struct d2c_source *source,
					   const struct d2c_load_options *options);
/*
 * For a file that is open, and outlives *out. The caller frees that, even on failure. Unless the
 * source is a parent, the graph of its container may have been raised in place.
 */
bool d2c_types_of_source(struct d2c_source *source, const struct d2c_load_options *options,
			 struct d2c_types **out, struct d2c_error *err);
/* The same for an open container, which this reads into `names` and leaves as it was read. */
bool d2c_types_of_container(struct d2c_container *container, struct d2c_names *names,
			    struct d2c_types **out, struct d2c_error *err);
/* Accepts NULL. */
void d2c_types_free(struct d2c_types *types);

/* Whether the error says only that a file has no types. */
static inline bool d2c_lacks_types(const struct d2c_error *err)
{
	return err->code == D2C_ERROR_NO_DWARF || err->code == D2C_ERROR_NO_CONTAINER;
}
