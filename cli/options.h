/*
 * Reading options and their values. A usage error is reported where it is found.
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

#include "cli/cli.h"

#include <getopt.h>

enum {
	/* What d2c_next_option() gives after it has reported a usage error. */
	D2C_BAD_OPTION = '?',
	/* Options without a letter are numbered from here. */
	D2C_FIRST_LONG_OPTION = 256,
};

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
