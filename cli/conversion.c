#include "cli/conversion.h"

#include "cli/command.h"
#include "cli/heap.h"
#include "cli/jobserver.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "converter/options.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/texts.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define AT(field) offsetof(struct d2c_convert_arguments, field)

const struct d2c_option d2c_summary_rows[] = {
	{ "quiet", 'q', .set = d2c_set_flag, AT(quiet), "Print only errors." },
	{ "verbose", 'v', .set = d2c_set_flag, AT(verbose),
	  "Name each loss and each skipped file, and give times and counts by stage." },
	{ "json", .set = d2c_set_flag, AT(json), "Print the summary as JSON." },
	{ "help", 'h', .set = d2c_set_flag, AT(help), D2C_HELP_ON_HELP },
	{ "version", 'V', .set = d2c_set_flag, AT(version), "Print the version." },
	{ 0 },
};

const struct d2c_option_group d2c_conversion_groups[] = {
	{ .groups = d2c_convert_groups, .offset = AT(options) },
	{ .rows = d2c_summary_rows },
	{ 0 },
};

static bool is_stdout(const char *path)
{
	if (!path || d2c_is_same_file(path, "/dev/null"))
		return false;
	return strcmp(path, "-") == 0 || d2c_is_same_file(path, "/dev/stdout");
}

static bool writes_stdout(const struct d2c_convert_options *options)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (is_stdout(options->formats.requests[i].file) ||
		    is_stdout(options->formats.requests[i].archive))
			return true;
	return is_stdout(options->output);
}

static bool names_one_file(const struct d2c_convert_arguments *arguments)
{
	struct stat status;

	return arguments->path_count == 1 &&
	       !(stat(arguments->paths[0], &status) == 0 && S_ISDIR(status.st_mode));
}

const char *d2c_find_argument_conflict(const struct d2c_convert_arguments *arguments)
{
	const struct d2c_convert_options *options = &arguments->options;

	if (!arguments->path_count)
		return "no file to convert";
	if ((options->output || d2c_writes_bare_file(options) || options->debug_file) &&
	    !names_one_file(arguments))
		return "-o, --ctf-file, --btf-file and --debug-file go with a single FILE, as does "
		       "--gnu-ctf-file";
	return d2c_find_output_conflict(arguments);
}

const char *d2c_find_output_conflict(const struct d2c_convert_arguments *arguments)
{
	const struct d2c_convert_options *options = &arguments->options;

	if (writes_stdout(options) && arguments->json)
		return "--json and a container cannot share standard output";
	if (writes_stdout(options) && isatty(STDOUT_FILENO))
		return "a container is binary: redirect standard output, or name a file";
	if (arguments->quiet && arguments->verbose)
		return "-q and -v exclude each other";
	return d2c_find_option_conflict(options);
}

static void skip_files_without_dwarf(struct d2c_batch *batch, bool quiet)
{
	for (size_t i = 0; i < batch->files.count; i++) {
		struct d2c_batch_file *file = &batch->files.at[i];

		if (!file->error || file->error->code != D2C_ERROR_NO_DWARF)
			continue;
		if (!quiet)
			d2c_print_note(file->path, "left as it is, since it has no DWARF");
		file->skipped = "no DWARF";
		file->error = NULL;
	}
}

static void show_progress(void *line, const struct d2c_progress *progress)
{
	double share = progress->bytes ? (double)progress->bytes_done / (double)progress->bytes : 0;

	if (progress->files_done < progress->files)
		d2c_draw_progress(line, share, progress->files_done, progress->files,
				  d2c_base_name(progress->last_path));
}

static bool convert_all(const struct d2c_convert_arguments *arguments, struct d2c_batch *batch,
			struct d2c_summary *summary, struct d2c_error *err)
{
	bool shows_progress = !arguments->quiet && !arguments->in_build && d2c_is_terminal(stderr);
	struct d2c_convert_options options = arguments->options;
	struct d2c_converter *converter;
	struct d2c_progress_line line = { 0 };
	double start = d2c_now();

	options.threads = summary->threads;
	options.one_file = summary->one_file;
	options.accounting = arguments->verbose ? D2C_LIST_UNTYPED : D2C_COUNT_UNTYPED;
	options.only_count_losses = !arguments->verbose;
	options.scan.expect_memory = d2c_warm_heap;
	options.scan.times_lock = arguments->json;
	if (!d2c_converter_new(&options, &converter, err))
		return false;
	summary->parent_seconds = d2c_now() - start;

	bool ok = true;

	for (size_t i = 0; ok && i < arguments->path_count; i++)
		ok = d2c_batch_add(batch, arguments->paths[i], err);
	ok = ok &&
	     d2c_batch_convert(batch, converter, shows_progress ? show_progress : NULL, &line, err);
	/* A damaged parent is no failure of the file. */
	ok = d2c_converter_await_surveys(converter, err) && ok;
	d2c_erase_progress(&line);
	d2c_converter_free(converter);
	summary->seconds = d2c_now() - start;
	if (arguments->in_build)
		skip_files_without_dwarf(batch, arguments->quiet);
	return ok && d2c_summary_add_up(summary, batch, err);
}

/* The status alone would suggest that the files are as they were. */
static bool flush_summary(const struct d2c_summary *summary)
{
	if (!summary->converted || (fflush(stdout) == 0 && !ferror(stdout)))
		return true;
	d2c_print_failure("standard output", "cannot write the summary: %s; %zu %s %s all the same",
			  strerror(errno), summary->converted,
			  summary->converted == 1 ? "file was" : "files were", summary->verb);
	clearerr(stdout);
	return false;
}

int d2c_end_conversion(const struct d2c_convert_arguments *arguments, struct d2c_summary *summary,
		       struct d2c_batch *batch, const struct d2c_error *err)
{
	int status;

	if (!err) {
		d2c_print_messages(summary, arguments->quiet);
		if (arguments->json)
			d2c_print_summary_json(summary);
		else if (arguments->verbose || !(arguments->quiet || arguments->in_build))
			d2c_print_summary(writes_stdout(&arguments->options) ? stderr : stdout,
					  summary);
		status = flush_summary(summary) && !summary->failed ? D2C_EXIT_DONE
								    : D2C_EXIT_FAILED;
	} else {
		status = d2c_print_error(NULL, err);
		if (summary->converted)
			d2c_print_note(NULL,
				       "only the summary is missing; files were %s all the same",
				       summary->verb);
		if (arguments->json)
			d2c_print_failure_json(err);
	}
	d2c_result_free(&summary->total);
	d2c_batch_free(batch);
	return status;
}

int d2c_run_conversion(const struct d2c_convert_arguments *arguments)
{
	struct d2c_summary summary = { .verb = "converted",
				       .verbose = arguments->verbose,
				       .one_file = names_one_file(arguments) };
	struct d2c_batch batch = { 0 };
	struct d2c_error err;

	summary.threads = d2c_jobserver_take(arguments->options.threads);

	bool ok = convert_all(arguments, &batch, &summary, &err);

	d2c_jobserver_return();
	return d2c_end_conversion(arguments, &summary, &batch, ok ? NULL : &err);
}
