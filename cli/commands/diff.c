/* dwarf2ctf diff: compares the types of two files, or of the files in two directories. */
#include "inspect/diff/diff.h"
#include "cli/commands/commands.h"
#include "cli/source_options.h"
#include "inspect/diff/trees.h"
#include "inspect/operands.h"
#include "object/data_model.h"
#include "support/files.h"
#include "support/threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char usage[] =
	"Usage: dwarf2ctf diff [OPTION]... A B [NAME]...\n"
	"Print what differs between the types, functions and variables of two files, or\n"
	"of two directories, by name. A change is reported once, where it was made. NAMEs\n"
	"are as for 'show'; a function or variable also covers the types that it reaches.\n"
	"Given twice, the choice of what to read, --parent and --debug-file are for A,\n"
	"then B: 'diff --dwarf --btf FILE' compares two parts of one file. With --abi or\n"
	"directories, so are --root and --debug-dir.\n"
	"Exit status: 0 if nothing differs, 1 if something does, 2 on any trouble.\n";

enum {
	EXIT_SAME,
	EXIT_DIFFERENT,
	EXIT_TROUBLE,
};

enum {
	MAX_UNKNOWN_NAMES = 10 /* that get a warning each */
};

struct arguments {
	struct d2c_source_arguments source;
	struct d2c_report_options report;
	d2c_name_list names; /* those of the lists */
	bool json, quiet;
};

#define AT(field) offsetof(struct arguments, field)

static bool add_names(const struct d2c_setting *s)
{
	if (d2c_name_list_read(s->field, s->value, s->err))
		return true;
	d2c_print_error(NULL, s->err);
	return d2c_end_call(s, EXIT_TROUBLE);
}

static const struct d2c_option rows[] = {
	{ "abi", .set = d2c_set_flag, AT(report.abi),
	  "Compare only the exported symbols and all that they reach, and exit with 1 only if a "
	  "change breaks the users of A.",
	  .release = 1 },
	{ "names", .takes = "FILE", add_names, AT(names),
	  "Take NAMEs from FILE, which has one on each line or is a Module.symvers. One that "
	  "neither side has is a warning.",
	  .release = 1 },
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

/* The --parent of one directory's files, which is read once for each format. */
struct shared_parent {
	struct d2c_names names;
	struct d2c_parents parents;
	bool is_tried[D2C_FORMAT_COUNT], is_read[D2C_FORMAT_COUNT];
};

struct job {
	struct arguments *arguments;
	bool is_of_trees;
	char *const *words; /* the NAMEs, as they were typed */
	size_t word_count;
	d2c_name_list operands;
	struct d2c_patterns patterns;
	size_t operand_count; /* the first patterns, which come from no list */
	struct d2c_load_options loads[2];
	struct shared_parent shared[2];
	struct d2c_diff_options options;
	struct d2c_changes changes;
	char formats[2][32];
};

/* One side of a comparison. */
struct file {
	struct job *job;
	const char *path;
	struct d2c_load_options load;
	struct d2c_source source;
	struct d2c_types *types;
	bool is_open, is_read;
	struct d2c_types untyped; /* for an object that has no types */
	struct d2c_error error;	  /* why it is not read, or has no types */
};

static bool complain(const char *path, const struct d2c_error *err)
{
	d2c_print_error(path, err);
	return false;
}

/* The first time, these options are for both files; after that, for the second. */
static void share_options(struct job *job)
{
	const struct d2c_source_arguments *source = &job->arguments->source;

	job->loads[0] = job->loads[1] = source->load;
	job->loads[0].format = source->first.format;
	job->loads[0].parent = source->first.parent;
	job->loads[0].debug_file = source->first.debug_file;
	if (job->options.abi || job->is_of_trees) {
		job->loads[0].scan.root = source->first.scan.root;
		job->loads[0].scan.debug_dir = source->first.scan.debug_dir;
	}
}

/* A job that never fails: the file keeps its error. */
static bool open_file(void *files, unsigned worker, size_t s, struct d2c_error *unused)
{
	struct file *file = (struct file *)files + s;

	(void)worker;
	(void)unused;
	file->is_open = d2c_source_open(&file->source, file->path, file->load.parent,
					file->load.grandparent, &file->error);
	return true;
}

static bool will_be_scanned(struct file *file)
{
	return file->is_open && d2c_choose_format(&file->source, &file->load) == &d2c_dwarf_format;
}

/* Where the parent cannot be shared, a child reads it for itself, and reports what is wrong. */
static void share_parent(struct file *file, struct shared_parent *shared)
{
	const struct d2c_format *format = d2c_choose_format(&file->source, &file->load);
	struct d2c_error ignored;
	size_t index;

	if (format == &d2c_dwarf_format)
		return;
	index = d2c_format_index(format);
	if (!shared->is_tried[index])
		shared->is_read[index] = d2c_parents_read(
			&shared->parents, format, file->load.parent, &shared->names, &ignored);
	shared->is_tried[index] = true;
	if (!shared->is_read[index])
		return;
	file->source.known_parent = &shared->parents.containers[index];
	d2c_names_init(&file->source.names, &shared->names);
}

/* Never fails either. A file may do without types, since it has exports, or neighbours. */
static bool read_file(void *files, unsigned worker, size_t s, struct d2c_error *unused)
{
	struct file *file = (struct file *)files + s;
	struct job *job = file->job;
	const struct d2c_load_options *load = &file->load;
	struct d2c_error *err = &file->error;
	struct d2c_types *untyped = &file->untyped;

	(void)worker;
	(void)unused;
	if (!file->is_open)
		return true;
	if (job->is_of_trees && load->parent)
		share_parent(file, &job->shared[s]);
	file->is_read = d2c_types_of_source(&file->source, load, &file->types, err);
	if (file->is_read || !file->source.input.object ||
	    !(job->is_of_trees || (job->options.abi && !load->format)) || !d2c_lacks_types(err))
		return true;
	*untyped = (struct d2c_types){ &d2c_dwarf_format, file->source.input.object,
				       &untyped->raised, .first_own = 1 };
	d2c_graph_init(untyped->graph, &file->source.names,
		       d2c_object_pointer_size(untyped->object));
	file->is_read = true;
	return true;
}

/* Side by side, since much of the reading of a file has work for only one thread. */
static bool read_files(struct file files[2], struct d2c_error *err)
{
	unsigned threads = files->job->options.threads;

	if (!d2c_run_jobs(threads, 2, open_file, files, err))
		return false;
	/* Each further thread of a scan fills memory of its own. */
	if (threads > 1 && will_be_scanned(&files[0]) && will_be_scanned(&files[1]))
		files[0].load.scan.threads = files[1].load.scan.threads = (threads + 1) / 2;
	return d2c_run_jobs(threads, 2, read_file, files, err);
}

static bool add_patterns(struct job *job, const struct d2c_graph *const *graphs,
			 struct d2c_error *err)
{
	const d2c_name_list *listed = &job->arguments->names;

	if (!d2c_operands_read(&job->operands, graphs, job->words, job->word_count, err) ||
	    !d2c_patterns_add(&job->patterns, job->operands.at, job->operands.count, err))
		return false;
	job->operand_count = job->patterns.list.count;
	if (!d2c_patterns_add(&job->patterns, listed->at, listed->count, err))
		return false;
	job->options.patterns = job->patterns.list.count ? &job->patterns : NULL;
	job->options.is_matched = calloc(job->patterns.list.count + 1, sizeof(bool));
	return job->options.is_matched || d2c_fail_memory(err);
}

/* A misspelt name must not pass for one that has not changed. Directories have no graphs. */
static bool check_names(const struct job *job, const struct d2c_graph *const *graphs)
{
	const char *verb = job->options.abi ? "exports" : "has";
	size_t unknown = 0, most = job->arguments->report.all ? SIZE_MAX : MAX_UNKNOWN_NAMES;
	struct d2c_error err;

	for (size_t i = 0; i < job->patterns.list.count; i++) {
		const struct d2c_pattern *pattern = &job->patterns.list.at[i];

		if (job->options.is_matched[i])
			continue;
		if (i >= job->operand_count) {
			if (unknown++ < most)
				d2c_print_warning(NULL, "neither side %s '%s'", verb,
						  pattern->name);
		} else if (*graphs && !d2c_chooses(*pattern, graphs[0]) &&
			   !d2c_chooses(*pattern, graphs[1])) {
			d2c_fail_unmatched(graphs[1], pattern, &err);
			return complain(NULL, &err);
		} else if (!*graphs || job->options.abi) {
			d2c_print_failure(NULL, "neither side %s '%s'", verb, pattern->name);
			return false;
		}
	}
	if (unknown > most)
		d2c_print_warning(NULL, "nor %zu more of the listed names; --all prints them",
				  unknown - most);
	return true;
}

static bool compare_types(struct job *job, struct file files[2], const char *const paths[2])
{
	const struct d2c_types *types[2];
	const struct d2c_graph *graphs[3] = { 0 };
	struct d2c_error err;
	bool are_typed = true;

	for (unsigned s = 0; s < 2; s++) {
		types[s] = files[s].untyped.graph ? &files[s].untyped : files[s].types;
		graphs[s] = types[s]->graph;
		if (files[s].untyped.graph)
			d2c_print_warning(paths[s], "%s", files[s].error.text);
		are_typed &= !files[s].untyped.graph;
		snprintf(job->formats[s], sizeof(job->formats[s]), "the %s",
			 types[s]->format->name);
	}
	if (!are_typed && !job->options.abi)
		return true;
	if (!job->is_of_trees && !add_patterns(job, graphs, &err))
		return complain(NULL, &err);
	if (!d2c_diff(types[0], types[1], &job->options, &job->changes, &err))
		return complain(job->is_of_trees ? paths[0] : NULL, &err);
	return job->is_of_trees || check_names(job, graphs);
}

static bool compare_files(struct job *job, const char *const paths[2])
{
	struct file files[2] = { { job, paths[0], .load = job->loads[0] },
				 { job, paths[1], .load = job->loads[1] } };
	struct d2c_error err;
	bool ok = read_files(files, &err) || complain(NULL, &err);

	for (unsigned s = 0; ok && s < 2; s++)
		ok = files[s].is_read || complain(paths[s], &files[s].error);
	ok = ok && compare_types(job, files, paths);
	for (unsigned s = 0; s < 2; s++) {
		ok = ok && (d2c_source_check(&files[s].source, &err) || complain(paths[s], &err));
		d2c_graph_free(&files[s].untyped.raised);
		d2c_types_free(files[s].types);
		d2c_source_close(&files[s].source);
	}
	return ok;
}

static bool compare_tree_file(struct job *job, unsigned s, const struct d2c_tree_file *file)
{
	struct d2c_changes *changes = &job->changes;
	const char *name = d2c_changes_keep(changes, file->name);
	struct d2c_change lone = { .kind = D2C_SUBJECT_FILE,
				   .name = name,
				   .only_in = D2C_IN_FIRST + s,
				   .verb = s ? D2C_VERB_ADDED : D2C_VERB_REMOVED,
				   .is_compatible =
					   job->options.abi &&
					   (s || file->exports_nothing || file->is_program) };
	size_t first = changes->list.count;

	if (!name || (!file->partner && !D2C_PUSH(&changes->list, lone))) {
		d2c_print_failure(NULL, "out of memory");
		return false;
	}
	if (!file->partner || s == 1)
		return true;
	if (job->options.abi && !job->options.patterns && file->exports_nothing &&
	    file->partner->exports_nothing)
		return true;
	if (!compare_files(job, (const char *const[]){ file->path, file->partner->path }))
		return false;
	while (first < changes->list.count)
		changes->list.at[first++].file = name;
	return true;
}

static bool compare_trees(struct job *job, const char *const directories[2])
{
	const struct d2c_graph *no_graphs = NULL;
	struct d2c_trees trees = { 0 };
	struct d2c_error err;
	bool ok = (add_patterns(job, &no_graphs, &err) &&
		   d2c_trees_pair(&trees, directories, &err)) ||
		  complain(NULL, &err);

	if (ok && !trees.files[0].count) {
		d2c_print_failure(directories[0], "holds no file to compare");
		ok = false;
	}
	for (unsigned s = 0; s < 2; s++)
		d2c_names_init(&job->shared[s].names, NULL);
	for (unsigned s = 0; s < 2; s++)
		for (size_t i = 0; ok && i < trees.files[s].count; i++)
			ok = compare_tree_file(job, s, &trees.files[s].at[i]);
	for (unsigned s = 0; s < 2; s++) {
		ok = ok &&
		     (d2c_parents_check(&job->shared[s].parents, &err) || complain(NULL, &err));
		d2c_parents_close(&job->shared[s].parents);
		d2c_names_free(&job->shared[s].names);
	}
	d2c_trees_free(&trees);
	return ok && check_names(job, &no_graphs);
}

static int report(struct job *job, const char *const paths[2])
{
	struct d2c_report_options *options = &job->arguments->report;
	bool is_one_file = !job->is_of_trees && strcmp(paths[0], paths[1]) == 0;
	struct d2c_error err;

	if (options->abi && !job->is_of_trees && !job->options.patterns &&
	    !job->changes.root_count) {
		d2c_print_failure(paths[0], "no exported symbols are known; for a bare container, "
					    "list them with --names");
		return EXIT_TROUBLE;
	}
	for (unsigned s = 0; s < 2; s++)
		options->files[s] = is_one_file ? job->formats[s] : paths[s];
	if (!job->arguments->quiet &&
	    !(job->arguments->json ? d2c_report_changes_as_json
				   : d2c_report_changes)(&job->changes, options, stdout, &err)) {
		d2c_print_error(NULL, &err);
		return EXIT_TROUBLE;
	}
	if (fflush(stdout) != 0 || ferror(stdout))
		return EXIT_TROUBLE;
	for (size_t i = 0; i < job->changes.list.count; i++)
		if (!job->changes.list.at[i].is_compatible)
			return EXIT_DIFFERENT;
	return EXIT_SAME;
}

static bool is_directory(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int diff(struct arguments *arguments, const char *const paths[2], char *const *names,
		size_t name_count)
{
	bool abi = arguments->report.abi;
	struct job job = {
		.arguments = arguments,
		.words = names,
		.word_count = name_count,
		.is_of_trees = is_directory(paths[0]) && is_directory(paths[1]),
		.options = { .with_aliases = true,
			     .abi = abi,
			     .most_users = arguments->json || arguments->report.all ? SIZE_MAX
										    : D2C_FEW_NAMES,
			     .ignore_type_tags = abi,
			     .ignore_declaration_tags = abi,
			     .threads = d2c_cpu_count() },
	};
	int status = EXIT_TROUBLE;

	share_options(&job);
	if (job.is_of_trees ? compare_trees(&job, paths) : compare_files(&job, paths))
		status = report(&job, paths);
	d2c_changes_free(&job.changes);
	d2c_patterns_free(&job.patterns);
	d2c_name_list_free(&job.operands);
	free(job.options.is_matched);
	return status;
}

static int run_with(struct d2c_call *call, struct arguments *arguments)
{
	if (!d2c_read_options(call, arguments))
		return call->status;

	char **operands = call->operands;

	if (call->operand_count == 1 &&
	    arguments->source.first.format != arguments->source.load.format)
		return diff(arguments, (const char *const[]){ operands[0], operands[0] }, NULL, 0);
	if (call->operand_count < 2)
		return d2c_usage_error("diff", "two files are needed");
	return diff(arguments, (const char *const[]){ operands[0], operands[1] }, operands + 2,
		    (size_t)call->operand_count - 2);
}

static int run(struct d2c_call *call)
{
	struct arguments arguments = { .source.allows_several = true,
				       .report.colour = d2c_wants_colour(stdout) };
	int status = run_with(call, &arguments);

	d2c_name_list_free(&arguments.names);
	return status;
}

const struct d2c_command d2c_diff_command = {
	"diff",	    "print what differs between the types of two files",
	usage,	    groups,
	.run = run, .trouble_status = EXIT_TROUBLE
};
