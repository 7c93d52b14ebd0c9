#include "cli/convert_arguments.h"

#include "cli/options.h"
#include "converter/options.h"
#include "support/texts.h"

#include <string.h>

enum {
	OPTION_JSON = D2C_FIRST_LONG_OPTION,
	FIRST_OF_CONVERTER,
};

static const struct option own_options[] = {
	{ "help", no_argument, NULL, 'h' },    { "json", no_argument, NULL, OPTION_JSON },
	{ "quiet", no_argument, NULL, 'q' },   { "verbose", no_argument, NULL, 'v' },
	{ "version", no_argument, NULL, 'V' }, { 0 },
};

/* The flag that one of the command's own options sets, or NULL. */
static bool *flag_of(struct d2c_convert_arguments *arguments, int option)
{
	switch (option) {
	case 'h':
		return &arguments->help;
	case 'q':
		return &arguments->quiet;
	case 'v':
		return &arguments->verbose;
	case 'V':
		return &arguments->version;
	case OPTION_JSON:
		return &arguments->json;
	default:
		return NULL;
	}
}

static bool parse_option(const char *command, const char *name, const char *value,
			 struct d2c_convert_options *options)
{
	const struct d2c_option *option = d2c_find_option(name);
	bool is_phrase;
	struct d2c_error err;

	if (d2c_set_option(options, option, value, &err))
		return true;
	is_phrase = d2c_after_prefix(err.text, "takes ") != NULL;
	d2c_usage_error(command, "--%s%s %s", name, is_phrase ? "" : ":", err.text);
	return false;
}

bool d2c_parse_scan_option(const char *command, const char *name, const char *value,
			   struct d2c_scan_options *scan)
{
	struct d2c_convert_options options = { .scan = *scan };
	bool ok = parse_option(command, name, value, &options);

	*scan = options.scan;
	return ok;
}

static const char *name_of(int option)
{
	if (option >= FIRST_OF_CONVERTER)
		return d2c_options[option - FIRST_OF_CONVERTER].name;
	return option == 'j' ? "jobs" : "output";
}

bool d2c_parse_convert_arguments(int argc, char **argv, struct d2c_convert_arguments *arguments)
{
	struct option long_options[D2C_OPTION_COUNT + D2C_COUNT_OF(own_options)];
	int option;

	for (int i = 0; i < D2C_OPTION_COUNT; i++)
		long_options[i] =
			(struct option){ d2c_options[i].name,
					 d2c_options[i].takes ? required_argument : no_argument,
					 NULL, FIRST_OF_CONVERTER + i };
	memcpy(long_options + D2C_OPTION_COUNT, own_options, sizeof(own_options));
	optind = 0; /* starts getopt afresh, since a front end has arguments of its own as well */
	while ((option = d2c_next_option(NULL, argc, argv, "hj:o:qvV", long_options)) != -1) {
		bool *flag = flag_of(arguments, option);

		if (flag)
			*flag = true;
		else if (option == D2C_BAD_OPTION ||
			 !parse_option(NULL, name_of(option), optarg, &arguments->options))
			return false;
	}
	arguments->paths = argv + optind;
	arguments->path_count = (size_t)(argc - optind);
	return true;
}
