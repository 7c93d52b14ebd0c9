/*
 * Reading the arguments of a command that has subcommands. A subcommand runs only with options
 * that it takes and a fit number of operands. Options go by their long names, without dashes.
 */
#pragma once

#include "cli/options.h"
#include "support/array.h"
#include "support/json.h"

#include <string.h>

struct d2c_given_option {
	const char *name, *value;
};

struct d2c_invocation {
	struct d2c_json *json;			    /* to standard output; NULL without --json */
	D2C_ARRAY(struct d2c_given_option) options; /* in the order given */
	char **operands;			    /* a NULL follows the last */
	int operand_count;
};

struct d2c_subcommand {
	const char *name;
	int (*run)(const struct d2c_invocation *call);
	const char *operands; /* as the help spells them */
	int fewest, most;     /* operands */
	const char *options;  /* those that it takes: "json|output" */
};

struct d2c_group_option {
	const char *name;
	bool has_value;
	char letter; /* 0 if it has no short form */
};

enum {
	D2C_MAX_GROUP_OPTIONS = 16
};

struct d2c_command_group {
	const char *name, *help;
	const struct d2c_subcommand *subcommands; /* the last has no name */
	/* Those of all its subcommands, without --help. */
	struct d2c_group_option options[D2C_MAX_GROUP_OPTIONS];
};

int d2c_run_subcommand(const struct d2c_command_group *group, int argc, char **argv);
/* The value that the option was last given, "" if it takes none, or NULL. */
const char *d2c_option_value(const struct d2c_invocation *call, const char *name);

static inline bool d2c_is_option(const struct d2c_given_option *given, const char *name)
{
	return strcmp(given->name, name) == 0;
}
