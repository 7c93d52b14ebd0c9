/* pahole's command line, as far as it is about writing BTF. */
#pragma once

#include "cli/convert_arguments.h"

/* What pahole exits with after a bad argument. */
enum {
	D2C_PAHOLE_EXIT_USAGE = 64
};

/*
 * Adds the flags to `arguments`. False if there is nothing to convert, because a
 * question was answered or an error reported: *status is then the exit status.
 */
bool d2c_read_pahole_flags(int argc, char **argv, struct d2c_convert_arguments *arguments,
			   int *status);
