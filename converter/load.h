/*
 * The types of any file as one neutral graph: from DWARF, CTF or BTF, in an object or bare.
 *
 * - The graph has no parent: a child's holds its parent's types too, under the lower ids.
 * - Functions and variables are D2C_FUNC and D2C_VAR records. From CTF they are named after the
 *   symbols, so a bare container gives none.
 * - DWARF may lie in a separate debug file.
 */
#pragma once

#include "converter/converter.h"

enum d2c_source {
	/* The first that the file holds of BTF, CTF and DWARF. */
	D2C_SOURCE_ANY,
	D2C_SOURCE_DWARF,
	D2C_SOURCE_CTF,
	D2C_SOURCE_BTF,
};

struct d2c_input;

/* What D2C_SOURCE_ANY means for the file. */
enum d2c_source d2c_first_source(const struct d2c_input *input);

/* A zeroed struct gives the defaults. */
struct d2c_load_options {
	enum d2c_source source;
	const char *parent; /* needed for a child, and ignored for anything else */
	/* For DWARF. Without `threads`, as many as the process has CPUs. */
	struct d2c_scan_options scan;
	const char *debug_file;
	struct d2c_record_options records;
};

struct d2c_loaded {
	enum d2c_source source;		/* never D2C_SOURCE_ANY */
	struct d2c_graph graph;		/* only to be read */
	d2c_id first_own;		/* ids below it are the parent's */
	struct d2c_object *object;	/* NULL for a bare container */
	struct d2c_loaded_state *state; /* private */
};

/*
 * Fails with D2C_ERROR_NO_DWARF or D2C_ERROR_NO_CONTAINER if the file lacks what was asked for,
 * and with D2C_ERROR_NOT_ELF if it is no object or container. On failure *out is NULL.
 */
bool d2c_load_types(const char *path, const struct d2c_load_options *options,
		    struct d2c_loaded **out, struct d2c_error *err);
/*
 * The type of each symbol in the object's d2c_object_symbol_section(), by index; 0 where it is not
 * known. Unlike the records, this tells apart symbols of one name. An undefined function has a type
 * only from DWARF, with `scan.declared_functions`. The caller frees *types, even on failure.
 */
bool d2c_loaded_symbol_types(const struct d2c_loaded *loaded, d2c_id **types,
			     struct d2c_error *err);
/* Accepts NULL. */
void d2c_loaded_free(struct d2c_loaded *loaded);
