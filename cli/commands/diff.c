/* dwarf2ctf diff: compares the types of two files. */
#include "inspect/diff/diff.h"
#include "cli/commands/commands.h"
#include "cli/source_options.h"
#include "inspect/select.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
	"Usage: dwarf2ctf diff [OPTION]... A B [NAME]...\n"
	"Print what differs between the types, functions and variables of two files, by\n"
	"name. A change is reported once, where it was made. NAMEs are as for 'show'.\n"
	"Given twice, the choice of what to read, --parent and --debug-file are for A,\n"
	"then B: 'diff --dwarf --btf FILE' compares two parts of one file.\n"
	"Exit status: 0 if nothing differs, 1 if something does, 2 on any trouble.\n";

enum {
	EXIT_SAME,
	EXIT_DIFFERENT,
	EXIT_TROUBLE,
};

struct arguments {
	struct d2c_source_arguments source;
	struct d2c_diff_options diff;
	struct d2c_report_options report;
	bool json, quiet;
};

#define AT(field) offsetof(struct arguments, field)

static const struct d2c_option rows[] = {
	{ "all", 'a', .set = d2c_set_flag, AT(report.all),
	  "Give every change a line, even where many names have the same." },
	{ "json", .set = d2c_set_flag, AT(json), "Print every change as JSON." },
	{ "quiet", 'q', .set = d2c_set_flag, AT(quiet), "Print nothing." },
	{ 0 },
};

static const struct d2c_option_group groups[] = {
	{ "Options", .rows = rows },
	{ .rows = d2c_colour_rows, AT(report.colour) },
	{ .groups = d2c_source_groups, .offset = AT(source) },
	{ .groups = d2c_load_groups, .offset = AT(source) },
	{ 0 },
};

/* A misspelt name must not pass for one that has not changed. */
static bool check_pattern(struct d2c_types *const types[2], char *const *pattern,
			  struct d2c_error *err)
{
	bool found = false;

	for (unsigned s = 0; s < 2 && !found; s++) {
		struct d2c_catalog catalog;
		d2c_id_list records = { 0 };

		found = d2c_catalog_init(&catalog, types[s]->graph, 1, err) &&
			d2c_select(&catalog, pattern, 1, true, &records, err);
		free(records.at);
		d2c_catalog_free(&catalog);
	}
	return found;
}

static int compare(const struct arguments *arguments, struct d2c_types *const types[2])
{
	struct d2c_changes changes = { 0 };
	struct d2c_error err;
	bool ok = true;
	int status;

	for (size_t i = 0; ok && i < arguments->diff.pattern_count; i++)
		ok = check_pattern(types, &arguments->diff.patterns[i], &err);
	ok = ok && d2c_diff(types[0], types[1], &arguments->diff, &changes, &err);
	if (ok && !arguments->quiet)
		ok = arguments->json
			     ? d2c_report_changes_as_json(&changes, &arguments->report, stdout,
							  &err)
			     : d2c_report_changes(&changes, &arguments->report, stdout, &err);
	status = changes.list.count ? EXIT_DIFFERENT : EXIT_SAME;
	d2c_changes_free(&changes);
	if (!ok)
		d2c_print_error(NULL, &err);
	return ok && fflush(stdout) == 0 && !ferror(stdout) ? status : EXIT_TROUBLE;
}

static int diff_files(struct arguments *arguments, const char *const paths[2])
{
	char formats[2][32];
	struct d2c_types *types[2] = { 0 };
	struct d2c_load_options loads[2] = { arguments->source.load, arguments->source.load };
	int status = EXIT_SAME;

	/* The first time, these options are for both files; after that, for the second. */
	loads[0].format = arguments->source.first_format;
	loads[0].parent = arguments->source.first_parent;
	loads[0].debug_file = arguments->source.first_debug_file;
	for (unsigned s = 0; s < 2 && status == EXIT_SAME; s++) {
		struct d2c_error err;

		if (d2c_types_of_file(paths[s], &loads[s], &types[s], &err)) {
			snprintf(formats[s], sizeof(formats[s]), "the %s", types[s]->format->name);
			arguments->report.files[s] =
				strcmp(paths[0], paths[1]) != 0 ? paths[s] : formats[s];
		} else {
			d2c_print_error(paths[s], &err);
			status = EXIT_TROUBLE;
		}
	}
	if (status == EXIT_SAME)
		status = compare(arguments, types);
	for (unsigned s = 0; s < 2 && status != EXIT_TROUBLE; s++) {
		struct d2c_error err;

		if (!d2c_source_check(types[s]->own_source, &err)) {
			d2c_print_error(paths[s], &err);
			status = EXIT_TROUBLE;
		}
	}
	d2c_types_free(types[0]);
	d2c_types_free(types[1]);
	return status;
}

static int run(struct d2c_call *call)
{
	struct arguments arguments = { .source.allows_several = true,
				       .report.colour = d2c_wants_colour(stdout) };

	if (!d2c_read_options(call, &arguments))
		return call->status;

	char **operands = call->operands;

	if (call->operand_count == 1 &&
	    arguments.source.first_format != arguments.source.load.format)
		return diff_files(&arguments, (const char *const[]){ operands[0], operands[0] });
	if (call->operand_count < 2)
		return d2c_usage_error("diff", "two files are needed");
	arguments.diff.patterns = operands + 2;
	arguments.diff.pattern_count = (size_t)call->operand_count - 2;
	return diff_files(&arguments, (const char *const[]){ operands[0], operands[1] });
}

const struct d2c_command d2c_diff_command = {
	"diff",	    "print what differs between the types of two files",
	usage,	    groups,
	.run = run, .trouble_status = EXIT_TROUBLE
};
