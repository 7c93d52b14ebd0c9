/*
 * What the steps of a link hand on to each other. A *subject* is a symbol that has entries, and a
 * *survey* is a trial link that only shows what is kept, and where there is room.
 *
 * A stock linker does not say what became of a symbol, and names are not unique. So each copy of
 * an input gets a marker beside every subject: a hidden symbol whose name is unique.
 * Markers are removed from the output again.
 */
#pragma once

#include "abi/symmeta/command/words.h"
#include "abi/symmeta/link.h"
#include "abi/symmeta/table.h"

#define D2C_MARKER_PREFIX "__symmeta_marker."
/* With its number, from 1, the name of a placement's section. */
#define D2C_PLACEMENT_PREFIX ".location."

#define D2C_C_LIBRARIES "-lc -lc_nano"

/* A symbol of an input that has entries. Its marker has its index in the link's list. */
struct d2c_subject {
	const struct d2c_meta_table *table;
	const char *file; /* for messages: "libx.a(y.o)" */
	uint32_t index;
	struct d2c_symbol symbol;
	/* What its entries ask of this link. */
	bool retain, noinit, locate;
	uint64_t address;
	bool allocate;	  /* a common symbol that the copy gives a section */
	bool is_optional; /* the linker is free to leave its definition out */
	/* Set by d2c_link_trace(): its index in that output's .symtab, or 0. */
	uint32_t output_symbol;
	uint32_t placement; /* 0, or one more than the index of its section's */
};

/* A section of an input that is moved, so that a subject in it lies at its address. */
struct d2c_placement {
	const struct d2c_subject *subject;
	uint64_t start, size, flags;
	bool is_stored;	       /* in the file, even if it is all zeros */
	bool is_copied;	       /* start-up code initialises it */
	uint64_t load_address; /* where its contents are stored */
};

struct d2c_member_entries {
	size_t image;
	struct d2c_meta_table table;
	uint32_t first_subject, end_subject;
	struct d2c_map subjects; /* from a symbol's index to its subject's, plus 1 */
};

/* An object or archive that has tables. */
struct d2c_link_input {
	const char *path, *copy;
	struct d2c_file *file;
	struct d2c_member_entries *members; /* those that have a table */
	size_t member_count;
};

struct d2c_link {
	const struct d2c_link_options *options;
	struct d2c_scratch scratch;
	struct d2c_words command; /* with the copies in place of the inputs */
	const char *output;
	bool wrote_output;
	bool is_lld;
	bool is_relocatable; /* then tables are only merged */
	bool has_script;     /* one of the user's replaces the linker's own layout */

	D2C_ARRAY(struct d2c_link_input) inputs;
	D2C_ARRAY(struct d2c_subject) subjects;
	struct d2c_names allocated; /* the common symbols that have been given a section */
	struct d2c_words variants;  /* the file to link for each printf variant */

	D2C_ARRAY(struct d2c_placement) placements; /* in the order of their addresses */
	uint64_t copy_table, copy_table_size;	    /* in ROM; without a table, the size is 0 */
	bool declares_regions; /* each placement gets a MEMORY region of its own */
	/* The section below which SMT_NOINIT data must go to be left alone, or NULL. */
	const char *noinit_anchor;
};
