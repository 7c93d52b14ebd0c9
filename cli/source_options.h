/* The options by which dump, show, diff and verify choose what to read of a file. */
#pragma once

#include "cli/command.h"
#include "converter/load/types.h"

struct d2c_source_arguments {
	struct d2c_load_options load;  /* as the last of each option has it */
	struct d2c_load_options first; /* the format and the paths, as the first of each has it */
	bool allows_several;	       /* formats may be named */
	unsigned named;		       /* a bit for each format's index */
};

/*
 * All are for that struct. The rows are one for each format, and have no help. The first groups
 * are --dwarf and those rows; the second are --parent, --help, and how DWARF is read.
 */
extern const struct d2c_option d2c_container_rows[];
extern const struct d2c_option_group d2c_source_groups[], d2c_load_groups[];
/* For a bool. */
extern const struct d2c_option d2c_colour_rows[];
