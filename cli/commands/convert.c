#include "cli/cli.h"
#include "cli/commands/commands.h"
#include "cli/conversion.h"

#include <unistd.h>

static const char usage[] =
	"Usage: dwarf2ctf [convert] [OPTION]... FILE|DIR...\n"
	"       dwarf2ctf COMMAND [OPTION]... FILE...\n"
	"Convert the DWARF of each FILE to CTF (.SUNW_ctf) and BTF (.BTF), and add them to it.\n"
	"In a DIR, take the executables, shared objects and kernel modules that have DWARF.\n"
	"\n"
	"Output:\n"
	"      --ctf, --btf         write only that format; the default is both\n"
	"  -o, --output OUT         write a changed copy, rather than change FILE\n"
	"      --ctf-file F         write bare CTF to F ('-': standard output), not into FILE\n"
	"      --btf-file F         the same for BTF\n"
	"      --parent FILE        write children of the containers stored in FILE\n"
	"      --strip-signature    allow a change to a signed module, and drop its signature\n"
	"CTF:\n"
	"      --label LABEL        the label; by default the parent's, or 'dwarf2ctf'\n"
	"      --ctf-version auto|2|3  'auto' is the parent's, else 2 where all fits\n"
	"      --no-compress        leave it uncompressed\n"
	"      --dynsym             follow .dynsym, though there is a .symtab\n"
	"BTF:\n"
	"      --replace-btf        replace a .BTF that is in use, as a kernel module's is\n"
	"      --distill-base       with --parent, write .BTF.base for an out-of-tree module\n"
	"      --vars all|percpu|none  which variables to describe; by default all\n"
	"      --[no-]flatten-arrays   write [2][3] as [6]; the default for Linux only\n"
	"      --symbol-rules auto|exact|kernel  which functions and variables get a record\n"
	"      --kfunc-attributes   tag the arena pointers of kfuncs\n"
	"      --btf-without LIST   leave out what an old kernel refuses, from\n"
	"                           float,enum64,type-tag,decl-tag,kfunc-tag\n"
	"Input:\n"
	"      --debug-file F       take the DWARF from F\n"
	"      --debug-dir DIR      look for debug files in DIR, rather than /usr/lib/debug\n"
	"      --root DIR           put DIR before the paths of debug files\n"
	"      --lang LIST          read only units in these languages\n"
	"      --lang-exclude LIST  leave out units in these languages, as in 'rust,c++'\n"
	"      --pointer-tags pointee|self  what a btf_type_tag under a pointer applies to\n"
	"      --reader native|libdwarf     the DWARF reader; both give the same bytes\n"
	"General:\n"
	"  -j, --jobs N             use N threads; by default one for each CPU\n"
	"  -q, --quiet              print only errors\n"
	"  -v, --verbose            name each loss, and give times and counts by stage\n"
	"      --json               print the summary as JSON\n"
	"  -h, --help, -V, --version\n"
	"\n"
	"Commands, each with its own --help:\n";

static int print_help(void)
{
	fputs(usage, stdout);
	d2c_print_commands();
	puts("\nExit status: 0 if done, 1 if some file failed, 2 for wrong usage.");
	return D2C_EXIT_DONE;
}

/* `dwarf2ctf dupm FILE` must not go on to change FILE. */
static const char *find_stray_command(const struct d2c_convert_arguments *arguments)
{
	if (arguments->path_count < 2 || access(arguments->paths[0], F_OK) == 0)
		return NULL;
	return d2c_command_like(arguments->paths[0]);
}

int d2c_command_convert(int argc, char **argv)
{
	struct d2c_convert_arguments arguments = { 0 };

	if (!d2c_parse_convert_arguments(argc, argv, &arguments))
		return D2C_EXIT_USAGE;
	if (arguments.help)
		return print_help();
	if (arguments.version)
		return d2c_print_version();

	const char *conflict = d2c_find_argument_conflict(&arguments);
	const char *command = find_stray_command(&arguments);

	if (command)
		return d2c_usage_error(NULL,
				       "there is no file '%s'; for the command, put '%s' first",
				       arguments.paths[0], command);
	return conflict ? d2c_usage_error(NULL, "%s", conflict) : d2c_run_conversion(&arguments);
}
