/* The options of a conversion, as the commands and the library both take them. */
#pragma once

#include "converter/keep.h"
#include "converter/load/formats.h"
#include "dwarf/scan.h"

/* What the result says of the symbols that get no type. */
enum d2c_accounting {
	D2C_COUNT_UNTYPED,
	D2C_LIST_UNTYPED,
	D2C_NO_ACCOUNTING,
};

/* A zeroed struct gives the defaults: the default formats, in place. Single texts are borrowed. */
struct d2c_convert_options {
	struct d2c_format_options formats;
	const char *output; /* write a changed copy here */
	unsigned threads;   /* 0: as many as the process has CPUs */
	bool one_file;	    /* a promise, by which only an excerpt of a parent need be read */
	enum d2c_accounting accounting;
	bool only_count_losses; /* nobody will ask for their subjects */

	struct d2c_keep_options keep; /* owned */

	/* May be &d2c_dwarf_format. NULL: the DWARF, or what a bare container holds. */
	const struct d2c_format *from;
	struct d2c_scan_options scan; /* its `threads` and `cache` are ignored */
	const char *debug_file;
	bool strip_signature, compact;
	bool strip_debug; /* remove the debug sections while writing */
};

void d2c_convert_options_free(struct d2c_convert_options *options);

static inline bool d2c_reads_container(const struct d2c_convert_options *options)
{
	return options->from && options->from != &d2c_dwarf_format;
}

/* Whether the format of that index is to be written, by name or by default. */
bool d2c_wants(const struct d2c_convert_options *options, size_t format);
/* Whether some container goes into the object, and whether some goes to a bare file. */
bool d2c_writes_object(const struct d2c_convert_options *options);
bool d2c_writes_bare_file(const struct d2c_convert_options *options);
/* Why the options cannot be used together, or NULL. */
const char *d2c_find_option_conflict(const struct d2c_convert_options *options);

/* For a struct d2c_convert_options. */
extern const struct d2c_option_group d2c_convert_groups[];
extern const struct d2c_option d2c_bare_file_rows[], d2c_keep_rows[], d2c_general_rows[];
/* For a pointer to a format, in a row that takes D2C_SOURCE_KEYS. */
d2c_setter d2c_set_source;

/* The value that `options` borrows for this option; NULL if it borrows none. */
const char *d2c_option_text(const struct d2c_convert_options *options,
			    const struct d2c_listed_option *option);
