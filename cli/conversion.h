/* The arguments and the work of the convert command, which merge and the pahole front end share. */
#pragma once

#include "cli/summary.h"
#include "converter/converter.h"
#include "support/options.h"

struct d2c_convert_arguments {
	struct d2c_convert_options options;
	bool quiet, verbose, json, help, version;
	/* As a step of a build: no summary unless asked, and a file without DWARF is no failure. */
	bool in_build;
	char **paths;
	size_t path_count;
};

/* For that struct. */
extern const struct d2c_option_group d2c_conversion_groups[];
extern const struct d2c_option d2c_summary_rows[];

/* What is wrong with the way the arguments combine, or NULL. */
const char *d2c_find_argument_conflict(const struct d2c_convert_arguments *arguments);
/* The part of that which does not depend on the paths. */
const char *d2c_find_output_conflict(const struct d2c_convert_arguments *arguments);
/* Reports the summary, or `err` unless that is NULL; frees the two, and gives the exit status. */
int d2c_end_conversion(const struct d2c_convert_arguments *arguments, struct d2c_summary *summary,
		       struct d2c_batch *batch, const struct d2c_error *err);
/* Converts, reports and gives the exit status. */
int d2c_run_conversion(const struct d2c_convert_arguments *arguments);
