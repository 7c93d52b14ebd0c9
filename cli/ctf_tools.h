/* What the front ends for the CTF tools of illumos and the BSDs share. */
#pragma once

#include "cli/command.h"
#include "converter/converter.h"
#include "converter/result.h"

/* Whose tools to behave as. By default illumos's, but with version 3 where 2 is too small. */
enum d2c_flavor {
	D2C_FLAVOR_ILLUMOS,
	D2C_FLAVOR_FREEBSD,
	D2C_FLAVOR_NETBSD,
	D2C_FLAVOR_DEFAULT,
};

static inline bool d2c_is_bsd(enum d2c_flavor flavor)
{
	return flavor == D2C_FLAVOR_FREEBSD || flavor == D2C_FLAVOR_NETBSD;
}

/* Reads DWARF2CTF_FLAVOR. Reports a usage error and gives false on a value it does not know. */
bool d2c_read_flavor(enum d2c_flavor *flavor);
/* --help and --version. */
extern const struct d2c_option d2c_ctf_help_rows[];

/* The arguments that ctfconvert and ctfmerge have in common. */
struct d2c_ctf_arguments {
	enum d2c_flavor flavor; /* as it was named */
	bool lenient;		/* as a BSD's build needs it */
	struct d2c_convert_options options;
	bool verbose;
};

/* -l, -L, -g and -v, for that struct; and what their help says of the flavors. */
extern const struct d2c_option d2c_ctf_tool_rows[];
extern const char d2c_flavor_notes[];

/* Reads the environment, and sets the flavor's defaults. False after a usage error. */
bool d2c_ctf_arguments_init(struct d2c_ctf_arguments *arguments);
/* With no flavor named, a FreeBSD object gets FreeBSD's version and leniency, and no more. */
void d2c_infer_flavor(struct d2c_ctf_arguments *arguments, const char *path);
/* Prints what was lost and, with -v, what was written. */
void d2c_print_ctf_result(const struct d2c_ctf_arguments *arguments, const char *path,
			  const struct d2c_result *result);
