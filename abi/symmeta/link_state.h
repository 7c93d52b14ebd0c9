/*
 * What the steps of a link share.
 *
 * A stock linker does not say what became of a symbol, and names are not unique. So each copy of
 * an input gets a marker beside every symbol that has entries: a hidden symbol whose name is
 * unique. Markers are removed from the output again.
 */
#pragma once

#include "abi/symmeta/link.h"
#include "abi/symmeta/table.h"
#include "abi/symmeta/words.h"
#include "support/buffer.h"

#define D2C_MARKER_PREFIX "__symmeta_marker."
/* With its number, from 1, the name of a placement's section. */
#define D2C_PLACEMENT_PREFIX ".location."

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
	bool is_stored; /* in the file, even if it is all zeros */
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
	bool declares_regions; /* each placement gets a MEMORY region of its own */
	/* The section below which SMT_NOINIT data must go to be left alone, or NULL. */
	const char *noinit_anchor;
};

/* arguments.c: reads the command and every input, and points the command at the copies to be. */
bool d2c_link_collect(struct d2c_link *link, struct d2c_error *err);

/*
 * inputs.c: if the file has entries, it joins the inputs and *word becomes the path of its copy.
 * What cannot hold any, or cannot be read at all, is the linker's business.
 */
bool d2c_link_take_input(struct d2c_link *link, const char *path, bool is_optional,
			 const char **word, struct d2c_error *err);
void d2c_link_free_inputs(struct d2c_link *link);
/* False too for a file that cannot be read. */
bool d2c_file_mentions(const char *path, const char *text);

/* copy.c: a survey is a link that only shows what is kept, and where there is room. */
bool d2c_link_write_copies(struct d2c_link *link, bool is_survey, struct d2c_error *err);
/* How many bytes the section of a subject that is to be located takes in a survey. */
uint64_t d2c_subject_survey_size(const struct d2c_subject *subject);
/* The section that holds the subject in the copy; for an allocated one, without name or index. */
struct d2c_section d2c_subject_section(const struct d2c_subject *subject);

/* location.c and noinit.c. Both work on the subjects as they were last traced. */
bool d2c_link_plan_locations(struct d2c_link *link, const struct d2c_object *survey,
			     struct d2c_error *err);
bool d2c_link_verify_locations(const struct d2c_link *link, const struct d2c_object *output,
			       struct d2c_error *err);
bool d2c_link_plan_noinit(struct d2c_link *link, const struct d2c_symtab *survey,
			  struct d2c_error *err);
bool d2c_link_verify_noinit(const struct d2c_link *link, const struct d2c_symtab *output,
			    struct d2c_error *err);
void d2c_link_warn_of_followers(const struct d2c_object *output, struct d2c_findings *warnings);
void d2c_link_warn_of_heap(const struct d2c_link *link, const struct d2c_symtab *output,
			   struct d2c_findings *warnings);

/* printf.c: adds the specifiers that a survey's functions use to the list in `needed`. */
bool d2c_link_add_printf_needs(const struct d2c_meta_table *survey, struct d2c_buffer *needed,
			       struct d2c_error *err);
/* *chosen becomes the index of the variant, unless none is offered. */
bool d2c_link_choose_printf(const struct d2c_link_options *options, const char *needed,
			    size_t *chosen, struct d2c_error *err);

/* script.c: adds the linker script that the plan needs, if any, to the command. */
bool d2c_link_add_script(struct d2c_link *link, struct d2c_words *command, struct d2c_error *err);

/* trace.c: finds each subject in an output, whose table need have no entries. */
bool d2c_link_trace(struct d2c_link *link, struct d2c_meta_table *output, struct d2c_error *err);
/* Adds the entries of the subjects that were traced to the output's table. */
bool d2c_link_merge(const struct d2c_link *link, struct d2c_meta_table *output,
		    struct d2c_error *err);
/* One more than the index of the subject that the symbol marks; 0 if it is no marker. */
uint32_t d2c_link_marked_subject(const struct d2c_link *link, const struct d2c_symbol *symbol);

/* finish.c: removes the markers from the output, and writes the merged table into it. */
bool d2c_link_finish(struct d2c_link *link, size_t *entries, struct d2c_error *err);
