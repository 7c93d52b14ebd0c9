/* The options of the DWARF reader, as rows for a struct d2c_scan_options. */
#pragma once

#include "support/options.h"

extern const struct d2c_option d2c_scan_rows[];

/* The first two, for a command with its own setter. `at` gives the offset of a field. */
#define D2C_SEARCH_ROWS(set, at)                                                                 \
	{ "debug-dir", .takes = "DIR", set, at(debug_dir),                                       \
	  "Where a stripped file's DWARF is looked for, by build id or debug link. The default " \
	  "is /usr/lib/debug." },                                                                \
		{ "root", .takes = "DIR", set, at(root),                                         \
		  "Put DIR before the paths of debug files, as for a package's build root." }

/* For a struct d2c_languages. */
d2c_setter d2c_add_languages;
#define D2C_LANGUAGE_CHOICES "asm|c|c++|go|rust|NAME"
