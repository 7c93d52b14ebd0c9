/* What dwarf2ctf-ctfconvert, dwarf2ctf-ctfmerge and dwarf2ctf-ctfdump share. */
#pragma once

#include "cli/options.h"
#include "converter/converter.h"

/* Whose tools to behave as. By default illumos's, but with version 3 where 2 is too small. */
enum d2c_flavor {
	D2C_FLAVOR_ILLUMOS,
	D2C_FLAVOR_FREEBSD,
	D2C_FLAVOR_DEFAULT,
};

enum {
	/* What d2c_next_ctf_option() gives after --help or --version. */
	D2C_OPTION_ANSWERED = D2C_FIRST_LONG_OPTION,
};

/* Reads DWARF2CTF_FLAVOR. Reports a usage error and gives false on a value it does not know. */
bool d2c_read_flavor(enum d2c_flavor *flavor);
/* d2c_next_option(), answering --help with `help` and --version itself. */
int d2c_next_ctf_option(int argc, char **argv, const char *letters, const char *help);

/* The arguments that ctfconvert and ctfmerge have in common. */
struct d2c_ctf_arguments {
	enum d2c_flavor flavor;
	struct d2c_convert_options options;
	bool verbose;
};

/* Reads the environment, and sets the flavor's defaults. False after a usage error. */
bool d2c_ctf_arguments_init(struct d2c_ctf_arguments *arguments);
/* Takes -g, -j, -l, -L or -v. False after a usage error, and for D2C_BAD_OPTION. */
bool d2c_ctf_arguments_take(struct d2c_ctf_arguments *arguments, int option);
/* Prints what was lost and, with -v, what was written. */
void d2c_print_ctf_result(const struct d2c_ctf_arguments *arguments, const char *path,
			  const struct d2c_result *result);
