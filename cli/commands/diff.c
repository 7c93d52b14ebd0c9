#include "inspect/diff/diff.h"
#include "cli/commands/commands.h"
#include "cli/source_options.h"
#include "inspect/select.h"

#include <stdlib.h>
#include <string.h>

static const char help[] =
	"Usage: dwarf2ctf diff [OPTION]... A B [NAME]...\n"
	"Print what differs between the types, functions and variables of two files, by name.\n"
	"A change is reported once, where it was made. NAMEs are as for 'show'.\n"
	"Exit status: 0 if nothing differs, 1 if something does, 2 on any trouble.\n"
	"\n"
	"  -a, --all             give every change a line, even where many names have the same\n"
	"      --json            print every change as JSON\n"
	"  -q, --quiet           print nothing\n"
	"      --color WHEN      'auto' (on a terminal, unless NO_COLOR is set), 'always' or "
	"'never'\n"
	"      --dwarf, --ctf, --btf\n"
	"                        what to read; default: the first there of BTF, CTF and DWARF.\n"
	"                        Given twice, these, --parent and --debug-file are for A, then B:\n"
	"                        'diff --dwarf --btf FILE' compares two parts of one file\n";

enum {
	OPTION_JSON = D2C_FIRST_OWN_OPTION,
};

enum {
	EXIT_SAME,
	EXIT_DIFFERENT,
	EXIT_TROUBLE,
};

struct arguments {
	struct d2c_load_options loads[2];
	struct d2c_diff_options diff;
	struct d2c_report_options report;
	bool json, quiet;
};

/* The first time, an option is for both files; after that, for the second. */
static bool set_source_option(struct d2c_load_options loads[2], int option, const char *value)
{
	bool is_source = option >= D2C_OPTION_DWARF && option <= D2C_OPTION_BTF;
	bool repeated = (is_source && loads[0].source) ||
			(option == D2C_OPTION_PARENT && loads[0].parent) ||
			(option == D2C_OPTION_DEBUG_FILE && loads[0].debug_file);

	if (is_source)
		loads[1].source = D2C_SOURCE_ANY;
	return d2c_set_source_option("diff", option, value, &loads[1]) &&
	       (repeated || d2c_set_source_option("diff", option, value, &loads[0]));
}

static bool set_option(struct arguments *arguments, int option, const char *value)
{
	switch (option) {
	case 'a':
		return arguments->report.all = true;
	case 'q':
		return arguments->quiet = true;
	case OPTION_JSON:
		return arguments->json = true;
	case D2C_OPTION_COLOR:
		return d2c_parse_colour("diff", value, &arguments->report.colour);
	default:
		return set_source_option(arguments->loads, option, value);
	}
}

/* A misspelt name must not pass for one that has not changed. */
static bool check_pattern(struct d2c_loaded *const loaded[2], char *const *pattern,
			  struct d2c_error *err)
{
	bool found = false;

	for (unsigned s = 0; s < 2 && !found; s++) {
		struct d2c_catalog catalog;
		d2c_id_list records = { 0 };

		found = d2c_catalog_init(&catalog, &loaded[s]->graph, 1, err) &&
			d2c_select(&catalog, pattern, 1, true, &records, err);
		free(records.at);
		d2c_catalog_free(&catalog);
	}
	return found;
}

static int compare(const struct arguments *arguments, struct d2c_loaded *const loaded[2])
{
	struct d2c_changes changes = { 0 };
	struct d2c_error err;
	bool ok = true;
	int status;

	for (size_t i = 0; ok && i < arguments->diff.pattern_count; i++)
		ok = check_pattern(loaded, &arguments->diff.patterns[i], &err);
	ok = ok && d2c_diff(loaded[0], loaded[1], &arguments->diff, &changes, &err);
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
	static const char *const sources[] = { NULL, "the DWARF", "the CTF", "the BTF" };
	struct d2c_loaded *loaded[2] = { 0 };
	int status = EXIT_SAME;

	for (unsigned s = 0; s < 2 && status == EXIT_SAME; s++) {
		struct d2c_load_options load = d2c_options_for(paths[s], &arguments->loads[s]);
		struct d2c_error err;

		if (d2c_load_types(paths[s], &load, &loaded[s], &err)) {
			arguments->report.files[s] = strcmp(paths[0], paths[1]) != 0
							     ? paths[s]
							     : sources[loaded[s]->source];
		} else {
			d2c_print_error(paths[s], &err);
			status = EXIT_TROUBLE;
		}
	}
	if (status == EXIT_SAME)
		status = compare(arguments, loaded);
	d2c_loaded_free(loaded[0]);
	d2c_loaded_free(loaded[1]);
	return status;
}

int d2c_command_diff(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "all", no_argument, NULL, 'a' },
		{ "color", required_argument, NULL, D2C_OPTION_COLOR },
		{ "json", no_argument, NULL, OPTION_JSON },
		{ "quiet", no_argument, NULL, 'q' },
		D2C_SOURCE_OPTIONS,
		{ 0 },
	};
	struct arguments arguments = { .report.colour = d2c_wants_colour(stdout) };
	int option, operands;

	while ((option = d2c_next_option("diff", argc, argv, "ahq", long_options)) != -1) {
		if (option == 'h')
			return d2c_print_source_help(help);
		if (!set_option(&arguments, option, optarg))
			return EXIT_TROUBLE;
	}
	operands = argc - optind;
	if (operands == 1 && arguments.loads[0].source != arguments.loads[1].source)
		return diff_files(&arguments, (const char *const[]){ argv[optind], argv[optind] });
	if (operands < 2)
		return d2c_usage_error("diff", "two files are needed");
	arguments.diff.patterns = argv + optind + 2;
	arguments.diff.pattern_count = (size_t)operands - 2;
	return diff_files(&arguments, (const char *const[]){ argv[optind], argv[optind + 1] });
}
