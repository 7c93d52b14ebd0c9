/* What the commands with subcommands share: arguments, and the report of a check. */
#pragma once

#include "abi/findings.h"
#include "cli/cli.h"
#include "support/json.h"

struct d2c_given_option {
	int letter; /* the `val` of its struct option */
	const char *value;
};

struct d2c_invocation {
	struct d2c_json *json;			    /* to standard output; NULL without --json */
	D2C_ARRAY(struct d2c_given_option) options; /* the others, in the order given */
	char **operands;			    /* a NULL follows the last */
	int operand_count;
};

struct d2c_subcommand {
	const char *name;
	int (*run)(const struct d2c_invocation *call);
	const char *operands; /* as the help spells them */
	int fewest, most;     /* operands */
	const char *options;  /* the letters of those that it takes; 'J' is --json */
};

struct d2c_command_group {
	const char *name, *help;
	const struct d2c_subcommand *subcommands; /* the last has no name */
	const char *short_options;
	const struct option *long_options; /* with --help as 'h' */
};

int d2c_run_subcommand(const struct d2c_command_group *group, int argc, char **argv);
/* The value that the option was last given, "" if it takes none, or NULL. */
const char *d2c_option_value(const struct d2c_invocation *call, int letter);

/* With --json, opens the report's object. */
void d2c_begin_report(struct d2c_json *json, const char *file);
/* Prints the findings, or that there are none, and ends the report. Gives the exit status. */
int d2c_end_check(struct d2c_json *json, const char *file, const struct d2c_findings *findings);
