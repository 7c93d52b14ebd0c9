#include "cli/cli.h"
#include "cli/commands.h"

int d2c_command_convert(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};

	switch (d2c_next_option("convert", argc, argv, "hV", long_options)) {
	case 'h':
		d2c_print_commands();
		return D2C_EXIT_DONE;
	case 'V':
		return d2c_print_version();
	default:
		return D2C_EXIT_USAGE;
	}
}
