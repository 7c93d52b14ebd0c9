#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/convert_arguments.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "support/clock.h"

#include <string.h>
#include <sys/stat.h>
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
	"Input:\n"
	"      --debug-file F       take the DWARF from F\n"
	"      --debug-dir DIR      look for debug files in DIR, rather than /usr/lib/debug\n"
	"      --root DIR           put DIR before the paths of debug files\n"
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

static bool is_stdout(const char *path)
{
	return path && strcmp(path, "-") == 0;
}

static bool writes_stdout(const struct d2c_convert_options *options)
{
	return is_stdout(options->formats[D2C_FORMAT_CTF].file) ||
	       is_stdout(options->formats[D2C_FORMAT_BTF].file) || is_stdout(options->output);
}

static bool names_one_file(const struct d2c_convert_arguments *arguments)
{
	struct stat status;

	return arguments->path_count == 1 &&
	       !(stat(arguments->paths[0], &status) == 0 && S_ISDIR(status.st_mode));
}

static bool are_equal(const char *text, const char *other)
{
	return text && other && strcmp(text, other) == 0;
}

/* What is wrong with the way the arguments combine, or NULL. */
static const char *find_conflict(const struct d2c_convert_arguments *arguments)
{
	const struct d2c_convert_options *options = &arguments->options;
	const char *ctf_file = options->formats[D2C_FORMAT_CTF].file;
	const char *btf_file = options->formats[D2C_FORMAT_BTF].file;

	if (!arguments->path_count)
		return "no file to convert";
	if ((options->output || ctf_file || btf_file || options->debug_file) &&
	    !names_one_file(arguments))
		return "-o, --ctf-file, --btf-file and --debug-file go with a single FILE";
	if (are_equal(ctf_file, btf_file) || are_equal(ctf_file, options->output) ||
	    are_equal(btf_file, options->output))
		return "two outputs cannot go to the same file";
	if (writes_stdout(options) && arguments->json)
		return "--json and a container cannot share standard output";
	if (writes_stdout(options) && isatty(STDOUT_FILENO))
		return "a container is binary: redirect standard output, or name a file";
	if (arguments->quiet && arguments->verbose)
		return "-q and -v exclude each other";
	if (options->label && !*options->label)
		return "--label cannot be empty";
	return d2c_find_option_conflict(options);
}

static bool convert_all(const struct d2c_convert_arguments *arguments, struct d2c_batch *batch,
			struct d2c_summary *summary, struct d2c_error *err)
{
	struct d2c_progress_line line = { .out = stderr };
	bool shows_progress = !arguments->quiet && d2c_is_terminal(stderr);
	struct d2c_converter *converter;
	double start = d2c_now();

	if (!d2c_converter_new(&arguments->options, &converter, err))
		return false;
	summary->parent_seconds = d2c_now() - start;

	bool ok = true;

	for (size_t i = 0; ok && i < arguments->path_count; i++)
		ok = d2c_batch_add(batch, arguments->paths[i], err);
	ok = ok && d2c_batch_convert(batch, converter, shows_progress ? d2c_show_progress : NULL,
				     &line, err);
	d2c_clear_progress(&line);
	d2c_converter_free(converter);
	summary->seconds = d2c_now() - start;
	return ok && d2c_summary_add_up(summary, batch, err);
}

static int convert(const struct d2c_convert_arguments *arguments)
{
	struct d2c_summary summary = { .verbose = arguments->verbose,
				       .one_file = names_one_file(arguments) };
	struct d2c_batch batch = { 0 };
	struct d2c_error err;
	int status;

	if (convert_all(arguments, &batch, &summary, &err)) {
		d2c_print_messages(&summary, arguments->quiet);
		if (arguments->json)
			d2c_print_summary_json(stdout, &summary);
		else if (!arguments->quiet)
			d2c_print_summary(writes_stdout(&arguments->options) ? stderr : stdout,
					  &summary);
		status = summary.failed ? D2C_EXIT_FAILED : D2C_EXIT_DONE;
	} else {
		status = d2c_print_error(NULL, &err);
		if (arguments->json)
			d2c_print_failure_json(stdout, &err);
	}
	d2c_result_free(&summary.total);
	d2c_batch_free(&batch);
	return status;
}

int d2c_command_convert(int argc, char **argv)
{
	struct d2c_convert_arguments arguments = { 0 };

	if (!d2c_parse_convert_arguments(NULL, argc, argv, &arguments))
		return D2C_EXIT_USAGE;
	if (arguments.help)
		return print_help();
	if (arguments.version)
		return d2c_print_version();

	const char *conflict = find_conflict(&arguments);

	return conflict ? d2c_usage_error(NULL, "%s", conflict) : convert(&arguments);
}
