#include "cli/ctf_tools.h"

#include "cli/summary.h"
#include "inspect/text.h"
#include "support/threads.h"

#include <inttypes.h>
#include <stdlib.h>

#define FLAVOR_VARIABLE "DWARF2CTF_FLAVOR"
#define FREEBSD_MISSING_LABEL "*** No Label Provided ***"

bool d2c_read_flavor(enum d2c_flavor *flavor)
{
	const char *value = getenv(FLAVOR_VARIABLE);
	unsigned choice = D2C_FLAVOR_DEFAULT;

	if (value && *value &&
	    !d2c_parse_choice(NULL, FLAVOR_VARIABLE, value, "illumos|freebsd", &choice))
		return false;
	*flavor = choice;
	return true;
}

int d2c_next_ctf_option(int argc, char **argv, const char *letters, const char *help)
{
	enum {
		HELP = D2C_OPTION_ANSWERED + 1,
		VERSION
	};
	static const struct option long_options[] = {
		{ "help", no_argument, NULL, HELP },
		{ "version", no_argument, NULL, VERSION },
		{ 0 },
	};
	int option = d2c_next_option(NULL, argc, argv, letters, long_options);

	if (option == HELP)
		fputs(help, stdout);
	else if (option == VERSION)
		d2c_print_version();
	else
		return option;
	return D2C_OPTION_ANSWERED;
}

bool d2c_ctf_arguments_init(struct d2c_ctf_arguments *arguments)
{
	static const unsigned versions[] = { [D2C_FLAVOR_ILLUMOS] = 2,
					     [D2C_FLAVOR_FREEBSD] = 3,
					     [D2C_FLAVOR_DEFAULT] = 0 };
	struct d2c_convert_options *options = &arguments->options;

	*arguments = (struct d2c_ctf_arguments){ 0 };
	if (!d2c_read_flavor(&arguments->flavor))
		return false;
	options->formats[D2C_FORMAT_CTF].wanted = true;
	options->ctf_version = versions[arguments->flavor];
	options->strip_debug =
		arguments->flavor == D2C_FLAVOR_FREEBSD && !getenv("STRIPSTABS_KEEP_STABS");
	return true;
}

bool d2c_ctf_arguments_take(struct d2c_ctf_arguments *arguments, int option)
{
	struct d2c_convert_options *options = &arguments->options;

	switch (option) {
	case 'g':
		options->strip_debug = false;
		return true;
	case 'j':
		return d2c_parse_number(NULL, "-j", optarg, 1, D2C_MAX_THREADS, &options->threads);
	case 'l':
		options->label = optarg;
		return true;
	case 'L':
		options->label = getenv(optarg);
		if (!options->label || !*options->label)
			options->label = arguments->flavor == D2C_FLAVOR_FREEBSD
						 ? FREEBSD_MISSING_LABEL
						 : NULL;
		return true;
	case 'v':
		arguments->verbose = true;
		return true;
	default:
		return false;
	}
}

void d2c_print_ctf_result(const struct d2c_ctf_arguments *arguments, const char *path,
			  const struct d2c_result *result)
{
	const struct d2c_format_result *ctf = &result->formats[D2C_FORMAT_CTF];
	struct d2c_loss_group group = { 0 };

	d2c_print_remarks(path, result);
	if (!arguments->verbose) {
		while (d2c_next_loss_group(&ctf->losses, &group))
			d2c_print_note(path, "%s: %zu; -v names each", group.reason, group.count);
		return;
	}
	for (size_t i = 0; i < ctf->losses.list.count; i++)
		d2c_print_note(path, "%s: %s", ctf->losses.list.at[i].reason,
			       ctf->losses.list.at[i].subject);
	if (!ctf->written) {
		d2c_print_note(path, "no CTF was written");
		return;
	}
	d2c_print_note(path,
		       "wrote %" PRIu64 " bytes of CTF version %u: %" PRIu64 " type%s, %" PRIu64
		       " function%s, %" PRIu64 " variable%s",
		       ctf->bytes, ctf->version, ctf->types, d2c_plural(ctf->types), ctf->functions,
		       d2c_plural(ctf->functions), ctf->variables, d2c_plural(ctf->variables));
}
