/*
 * A command, and the reading of its line. A usage error is reported where it is found.
 *
 *	static int run(struct d2c_call *call)
 *	{
 *		struct arguments arguments = { the defaults };
 *
 *		if (!d2c_read_options(call, &arguments))
 *			return call->status;
 */
#pragma once

#include "cli/cli.h"
#include "support/json.h"
#include "support/options.h"

struct d2c_call;

struct d2c_command {
	const char *name, *purpose; /* NULL for a front end */
	const char *usage;	    /* the help before the options */
	const struct d2c_option_group *groups;
	const char *notes; /* the help after them, or NULL */
	int (*run)(struct d2c_call *call);
	int usage_status;   /* if it is not D2C_EXIT_USAGE */
	int trouble_status; /* if it is not D2C_EXIT_FAILED */
};

/* One run of a command. The first five fields are the caller's, and the rest start as zero. */
struct d2c_call {
	const struct d2c_command *command;
	int argc;
	char **argv;
	const char *name; /* for d2c_usage_error() */
	/* All those of the program, and a NULL. NULL in a front end. */
	const struct d2c_command *const *commands;

	void *arguments; /* the struct that the command's groups set */
	char **operands; /* a NULL follows the last */
	int operand_count;
	struct d2c_json *json; /* NULL without a subcommand's --json; else the next field */
	struct d2c_json json_writer;
	bool is_over;
	int status; /* once it is over */
};

/* It runs only with options that it takes, and with a fit number of operands. */
struct d2c_subcommand {
	const char *name;
	int (*run)(const struct d2c_call *call);
	const char *operands; /* as an error spells them */
	int fewest, most;     /* operands */
	const char *options;  /* those that it takes: "json|output" */
};

/* The whole of a main(): sets up the process, runs the command, and gives the exit status. */
int d2c_main(struct d2c_call call);
/* Sets `arguments` and the operands. False if the call is over: answered, or refused. */
bool d2c_read_options(struct d2c_call *call, void *arguments);
/* Reads the options, and runs the subcommand that argv[1] names. A zeroed one ends the array. */
int d2c_run_subcommand(struct d2c_call *call, const struct d2c_subcommand *subcommands,
		       void *arguments);

/* For a setter that has answered, or has reported an error itself. Gives false. */
bool d2c_end_call(const struct d2c_setting *setting, int status);
/* Reports a setter's or a parser's error about `what`, as "--vars". Gives D2C_EXIT_USAGE. */
int d2c_value_error(const char *command, const char *what, const struct d2c_error *err);

/* scripts/manual reads this layout, to write the manual and the completion. Gives D2C_EXIT_DONE. */
int d2c_print_help(const struct d2c_command *command);

#define D2C_HELP_ON_HELP "Print a summary of the options."
d2c_setter d2c_answer_help;
/* -h and --help; and those after --json, for subcommands. */
extern const struct d2c_option d2c_help_rows[], d2c_subcommand_rows[];
