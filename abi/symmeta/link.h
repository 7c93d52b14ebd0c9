/*
 * Running a stock GNU ld or lld so that the entries of its inputs take effect.
 *
 * - No input is changed: the linker is given copies of those that have entries.
 * - Every effect is checked in the output. If one is missing, the output is removed.
 * - An entry goes where its definition goes: it is dropped with a member that is not pulled in,
 *   a section that is collected, or a weak definition that another overrides.
 */
#pragma once

#include "abi/findings.h"

struct d2c_printf_variant {
	const char *path;	/* an object or archive */
	const char *specifiers; /* that it supports, as a format; NULL for all */
};

struct d2c_link_options {
	const struct d2c_printf_variant *variants;
	size_t variant_count;
	bool may_drop_pie; /* -pie is only the driver's default, and gives way to SMT_LOCATION */
	bool copy_table;   /* start-up code initialises placed variables from ROM */
	bool find_printf;  /* SMT_PRINTF_FMT entries are made from relocations */
};

struct d2c_link_result {
	size_t variant;	      /* the one that was linked in, if any was offered */
	char specifiers[256]; /* the start of the list that decided it */
	bool dropped_pie;
	struct d2c_findings warnings; /* of what the user's script left to the linker */
	size_t entries;		      /* written into the output */
	size_t stripped_entries;      /* took effect, but the output has no symbol for them */
};

/* `command` is the linker's, and ends with a NULL. The caller frees the warnings either way. */
bool d2c_meta_link(char *const *command, const struct d2c_link_options *options,
		   struct d2c_link_result *result, struct d2c_error *err);
