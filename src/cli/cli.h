/*
 * What all commands and front ends share: messages, exit codes and option parsing.
 *
 * - Results go to standard output, messages to standard error, each as one line:
 *   "PROGRAM: FILE: TEXT".
 * - `command` is a command's name, such as "dump"; it is NULL for convert and in a front end.
 * - Every main() starts with d2c_cli_start() and returns d2c_cli_finish(status).
 *
 * A command reads its options like this:
 *
 *	while ((option = d2c_next_option("dump", argc, argv, "ho:", long_options)) != -1)
 *		switch (option) {
 *		case 'h':
 *			fputs(help, stdout);
 *			return D2C_EXIT_DONE;
 *		default: // already reported
 *			return D2C_EXIT_USAGE;
 *		}
 */
#pragma once

#include "support/error.h"
#include "support/threads.h"

#include <getopt.h>
#include <stdio.h>

enum d2c_exit {
	D2C_EXIT_DONE,
	D2C_EXIT_FAILED,
	D2C_EXIT_USAGE,
};

enum {
	/* What d2c_next_option() gives after it has reported a usage error. */
	D2C_BAD_OPTION = '?',
	/* Options without a letter are numbered from here. */
	D2C_FIRST_LONG_OPTION = 256,
};

/* Sets up the process: memory allocation and signals. */
void d2c_cli_start(void);
/* Flushes standard output. Gives `status`, or a failure if the output could not be written. */
int d2c_cli_finish(int status);

/* `file` may be NULL in all four. The first two give D2C_EXIT_FAILED. */
int d2c_print_error(const char *file, const struct d2c_error *err);
int d2c_print_failure(const char *file, const char *format, ...) D2C_PRINTF(2);
void d2c_print_warning(const char *file, const char *format, ...) D2C_PRINTF(2);
void d2c_print_note(const char *file, const char *format, ...) D2C_PRINTF(2);
/* Prints the message and where to find help. Gives D2C_EXIT_USAGE. */
int d2c_usage_error(const char *command, const char *format, ...) D2C_PRINTF(2);
/* Gives D2C_EXIT_DONE. */
int d2c_print_version(void);

/* getopt_long(), with our messages. `letters` is its option string, without a leading ':'. */
int d2c_next_option(const char *command, int argc, char **argv, const char *letters,
		    const struct option *long_options);
/*
 * These two report a usage error and give false if `value` will not do. `option` is spelled as
 * the user would, "--vars". `choices` is "all|percpu|none", and the result a position in it.
 */
bool d2c_parse_choice(const char *command, const char *option, const char *value,
		      const char *choices, unsigned *position);
bool d2c_parse_number(const char *command, const char *option, const char *value, unsigned lowest,
		      unsigned highest, unsigned *number);

/* Whether the stream is a terminal that can move its cursor. */
bool d2c_is_terminal(FILE *stream);
/* The same, unless NO_COLOR is set. */
bool d2c_wants_colour(FILE *stream);
