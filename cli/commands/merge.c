/* dwarf2ctf merge: writes the types of many files as one container. */
#include "converter/merge.h"

#include "cli/commands/commands.h"
#include "cli/conversion.h"
#include "cli/jobserver.h"
#include "cli/summary.h"
#include "converter/archive.h"
#include "dwarf/options.h"
#include "support/clock.h"

static const char usage[] =
	"Usage: dwarf2ctf merge [OPTION]... FILE|DIR...\n"
	"Write the types of all files, each once, as a bare container that stands alone.\n"
	"No input changes. In a DIR, take the executables, shared objects, kernel modules\n"
	"and bare containers that have types.\n";

struct arguments {
	struct d2c_convert_arguments convert;
	struct d2c_merge_options merge;
};

#define AT(field) offsetof(struct arguments, field)

static const struct d2c_option merge_rows[] = {
	{ "shared", .set = d2c_set_flag, AT(merge.shared),
	  "Write only the types that two or more inputs have, and no function or variable: a "
	  "parent for 'convert --parent' to make them all small." },
	{ 0 },
};

static const struct d2c_option input_rows[] = {
	{ "from", .takes = D2C_SOURCE_KEYS, d2c_set_source, AT(convert.options.from),
	  "What to read. The default is " D2C_DEFAULT_SOURCE "." },
	{ "parent", .takes = "FILE", d2c_set_text, AT(merge.parent),
	  "The parent of the children among the inputs. Its types are included." },
	{ 0 },
};

static const struct d2c_option_group groups[] = {
	{ "Output", d2c_bare_file_rows, AT(convert.options),
	  .help = "Write the container to OUT. '-' is standard output. Name at least one." },
	{ .rows = d2c_archive_rows, AT(convert.options.formats) },
	{ .rows = merge_rows },
	{ .rows = d2c_keep_rows, AT(convert.options) },
	{ .groups = d2c_format_groups,
	  .offset = AT(convert.options.formats),
	  .without = "dynsym|replace-btf|distill-base" },
	{ "Input", .rows = input_rows },
	{ .rows = d2c_scan_rows, AT(convert.options.scan) },
	{ "General", .rows = d2c_general_rows, AT(convert.options) },
	{ .rows = d2c_summary_rows, AT(convert), .without = "version" },
	{ 0 },
};

static bool merge_all(const struct arguments *arguments, struct d2c_batch *batch,
		      struct d2c_summary *summary, struct d2c_error *err)
{
	struct d2c_convert_options options = arguments->convert.options;
	struct d2c_converter *converter;
	double start = d2c_now();
	bool ok;

	options.threads = summary->threads;
	ok = d2c_converter_new(&options, &converter, err);
	for (size_t i = 0; ok && i < arguments->convert.path_count; i++)
		ok = d2c_batch_add(batch, arguments->convert.paths[i], err);
	ok = ok && d2c_merge_batch(batch, converter, &arguments->merge, &summary->total, err);
	d2c_converter_free(converter);
	summary->seconds = d2c_now() - start;
	if (ok && !arguments->convert.quiet)
		d2c_print_remarks(NULL, &summary->total);
	return ok && d2c_summary_add_up(summary, batch, err);
}

static const char *find_conflict(const struct d2c_convert_arguments *arguments,
				 const struct d2c_merge_options *merge)
{
	const struct d2c_keep_options *keep = &arguments->options.keep;
	bool archives = d2c_archived_format(&arguments->options.formats) != NULL;

	if (archives && !merge->parent)
		return "an archive needs the kernel: name it with --parent";
	if (archives && (merge->shared || keep->exported || keep->names.count || keep->lists.count))
		return "an archive holds all types, so it excludes --shared and the --keep options";
	if (!arguments->path_count && !archives)
		return "no file to merge";
	if (!d2c_writes_bare_file(&arguments->options) && !archives)
		return "name an output, with " D2C_FORMAT_FILE_KEYS;
	return d2c_find_output_conflict(arguments);
}

static int parse_and_merge(struct d2c_call *call, struct arguments *arguments)
{
	struct d2c_convert_arguments *convert = &arguments->convert;
	struct d2c_summary summary = { .verb = "merged" };
	struct d2c_batch batch = { 0 };
	const char *conflict;
	struct d2c_error err;
	bool ok;

	if (!d2c_read_options(call, arguments))
		return call->status;
	if (convert->help)
		return d2c_print_help(call->command);
	convert->paths = call->operands;
	convert->path_count = (size_t)call->operand_count;
	conflict = find_conflict(convert, &arguments->merge);
	if (conflict)
		return d2c_usage_error(call->name, "%s", conflict);
	summary.verbose = convert->verbose;
	summary.threads = d2c_jobserver_take(convert->options.threads);
	ok = merge_all(arguments, &batch, &summary, &err);
	d2c_jobserver_return();
	return d2c_end_conversion(convert, &summary, &batch, ok ? NULL : &err);
}

static int run(struct d2c_call *call)
{
	struct arguments arguments = { 0 };
	int status = parse_and_merge(call, &arguments);

	d2c_convert_options_free(&arguments.convert.options);
	return status;
}

const struct d2c_command d2c_merge_command = { "merge",
					       "write the types of many files as one container",
					       usage, groups, .run = run };
