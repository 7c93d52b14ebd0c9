#include "inspect/dump/dump.h"
#include "cli/commands/commands.h"
#include "cli/source_options.h"

static const char help[] =
	"Usage: dwarf2ctf dump [OPTION]... FILE [TYPE]...\n"
	"Print a file's type records: all, or those whose names match a TYPE.\n"
	"\n"
	"  -f, --format raw      BTF and DWARF as bpftool prints BTF, CTF as ctfdump does "
	"(default)\n"
	"               json     in the shape of 'bpftool -j'\n"
	"               c        a header with the same layouts; TYPEs come with all they need\n"
	"  -p, --pretty          indented JSON\n"
	"      --dwarf, --ctf, --btf\n"
	"                        what to read; default: the first there of BTF, CTF and DWARF\n";

int d2c_command_dump(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "pretty", no_argument, NULL, 'p' },
		D2C_SOURCE_OPTIONS,
		{ 0 },
	};
	struct d2c_dump_options options = { .on_terminal = d2c_is_terminal(stdout) };
	unsigned format = D2C_DUMP_RAW;
	struct d2c_error err;
	int option;

	while ((option = d2c_next_option("dump", argc, argv, "f:hp", long_options)) != -1) {
		if (option == 'h')
			return d2c_print_source_help(help);
		if (option == 'p') {
			options.pretty = true;
			format = D2C_DUMP_JSON;
		} else if (option == 'f' ? !d2c_parse_choice("dump", "--format", optarg,
							     "raw|json|c", &format)
					 : !d2c_set_source_option("dump", option, optarg,
								  &options.load)) {
			return D2C_EXIT_USAGE;
		}
	}
	if (optind == argc)
		return d2c_usage_error("dump", "no file to dump");
	options.format = format;
	options.load = d2c_options_for(argv[optind], &options.load);
	options.patterns = argv + optind + 1;
	options.pattern_count = (size_t)(argc - optind - 1);
	if (!d2c_dump(argv[optind], &options, stdout, &err))
		return d2c_print_error(argv[optind], &err);
	return D2C_EXIT_DONE;
}
