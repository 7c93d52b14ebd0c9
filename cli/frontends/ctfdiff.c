/* dwarf2ctf-ctfdiff takes the arguments of illumos's ctfdiff. */
#include "cli/ctf_tools.h"
#include "converter/ctftools/counterparts.h"
#include "converter/load/types.h"
#include "graph/declare.h"
#include "inspect/text.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
	"Usage: dwarf2ctf-ctfdiff [OPTION]... FILE1 FILE2\n"
	"Name what the CTF of each file has and the other lacks, as illumos's ctfdiff does.\n";

static const char notes[] =
	"The default is -t -f -o. The exit status is 0 if nothing differs, 1 if something\n"
	"does, 2 for wrong usage and 3 on failure.\n";

enum {
	EXIT_DIFFERENT = 1,
	EXIT_TROUBLE = 3,
};

enum part {
	TYPES,
	FUNCTIONS,
	OBJECTS,
	LABELS,
};

static const char *const nouns[LABELS] = { "type", "function", "object" };

struct wish {
	enum part part;
	const char *name;
	bool is_met;
};

struct request {
	unsigned parts; /* a bit for each */
	D2C_ARRAY(struct wish) wishes;
	unsigned narrowed; /* the parts that have a wish */
	const char *parents[2];
	bool quiet, ignore_integer_names;
	bool differs;
};

static bool add_wish(const struct d2c_setting *s)
{
	struct request *request = s->options;

	request->narrowed |= 1U << s->option->constant;
	return D2C_PUSH(&request->wishes, (struct wish){ s->option->constant, s->value, false }) ||
	       d2c_end_call(s, (d2c_print_failure(NULL, "out of memory"), EXIT_TROUBLE));
}

#define AT(field) offsetof(struct request, field)
#define PARTS(bits, text) .set = d2c_add_bits, AT(parts), text, bits
#define ONLY(part, text) "NAME", add_wish, .help = text, part

static const struct d2c_option rows[] = {
	{ .letter = 't', PARTS(1 << TYPES, "Compare the types.") },
	{ .letter = 'f', PARTS(1 << FUNCTIONS, "Compare the functions.") },
	{ .letter = 'o', PARTS(1 << OBJECTS, "Compare the data objects.") },
	{ .letter = 'l', PARTS(1 << LABELS, "Compare the labels.") },
	{ .letter = 'a', PARTS(~0U, "Compare all four.") },
	{ .letter = 'T',
	  ONLY(TYPES, "Of the types only this, as 'struct stat'. May be repeated.") },
	{ .letter = 'F', ONLY(FUNCTIONS, "Likewise for functions.") },
	{ .letter = 'O', ONLY(OBJECTS, "Likewise for data objects.") },
	{ .letter = 'p', "PARENT", d2c_set_text, AT(parents[0]), "The parent of the first file." },
	{ .letter = 'P', "PARENT", d2c_set_text, AT(parents[1]), "The parent of the second." },
	{ .letter = 'I',
	  .set = d2c_set_flag,
	  AT(ignore_integer_names),
	  "Ignore the names of integer types." },
	{ .letter = 'q', .set = d2c_set_flag, AT(quiet), "Print no differences." },
	{ 0 },
};

static const struct d2c_option_group groups[] = {
	{ "Options", .rows = rows },
	{ .rows = d2c_ctf_help_rows },
	{ 0 },
};

struct file {
	const char *path;
	struct d2c_source source;
	struct d2c_container *container;
	struct d2c_types *types;
};

static bool load(struct file *file, const char *parent, struct d2c_error *err)
{
	const struct d2c_load_options options = { .format = &d2c_ctf_format };

	file->container = &file->source.containers[D2C_FORMAT_CTF];
	return (d2c_source_open(&file->source, file->path, parent, NULL, err) &&
		d2c_types_of_source(&file->source, &options, &file->types, err)) ||
	       d2c_fail_within(err, "%s", file->path);
}

static bool is_wanted(struct request *request, enum part part, const char *name)
{
	bool wanted = !(request->narrowed >> part & 1);

	for (size_t i = 0; i < request->wishes.count; i++)
		if (request->wishes.at[i].part == part &&
		    strcmp(request->wishes.at[i].name, name) == 0)
			wanted = request->wishes.at[i].is_met = true;
	return wanted;
}

static void report(struct request *request, const char *path, const char *noun, const char *name)
{
	char line[8192];

	request->differs = true;
	snprintf(line, sizeof(line), "ctf container %s %s %s is different", path, noun, name);
	d2c_make_harmless(line);
	if (!request->quiet)
		puts(line);
}

static bool report_records(struct request *request, const struct file *file, const bool *found,
			   struct d2c_error *err)
{
	const struct d2c_graph *graph = file->types->graph;
	struct d2c_buffer spelling = { 0 };
	bool ok = true;

	for (d2c_id id = file->types->first_own; ok && id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);
		enum part part = type->kind == D2C_FUNC	 ? FUNCTIONS
				 : type->kind == D2C_VAR ? OBJECTS
							 : TYPES;
		const char *name = d2c_graph_text(graph, type->name);

		if (!(request->parts >> part & 1) || type->flags & D2C_SIGNATURE)
			continue;
		if (part == TYPES) {
			spelling.size = 0;
			d2c_put_declaration(&spelling, graph, id, "");
			name = (const char *)spelling.data;
		}
		ok = !spelling.failed;
		if (ok && is_wanted(request, part, name) && !found[id])
			report(request, file->path, nouns[part], name);
	}
	d2c_buffer_free(&spelling);
	return ok || d2c_fail_memory(err);
}

static void report_labels(struct request *request, const struct file *file,
			  const struct file *other)
{
	const struct d2c_ctf_view *ours = d2c_ctf_view_of(file->container),
				  *theirs = d2c_ctf_view_of(other->container);

	for (uint32_t i = 0; i < ours->label_count; i++) {
		const char *name = d2c_ctf_label_at(ours, i).name;

		if (i >= theirs->label_count || strcmp(name, d2c_ctf_label_at(theirs, i).name) != 0)
			report(request, file->path, "label", name);
	}
}

static bool compare(struct request *request, const struct file files[2], struct d2c_error *err)
{
	const struct d2c_graph *graphs[] = { files[0].types->graph, files[1].types->graph };
	bool *found[2];
	bool ok = d2c_find_counterparts(graphs, request->ignore_integer_names, found, err);

	for (unsigned side = 0; ok && side < 2; side++) {
		ok = report_records(request, &files[side], found[side], err);
		if (request->parts >> LABELS & 1)
			report_labels(request, &files[side], &files[!side]);
	}
	for (size_t i = 0; ok && i < request->wishes.count; i++)
		if (!request->wishes.at[i].is_met)
			d2c_print_warning(NULL, "neither file has a %s %s of its own",
					  nouns[request->wishes.at[i].part],
					  request->wishes.at[i].name);
	free(found[0]);
	free(found[1]);
	return ok;
}

static int diff(const struct d2c_call *call, struct request *request)
{
	struct d2c_error err;

	if (call->operand_count != 2)
		return d2c_usage_error(NULL, "name two files to compare");
	if (!request->parts)
		request->parts = ~(1U << LABELS);
	if (request->narrowed & ~request->parts)
		return d2c_usage_error(NULL, "-T, -F and -O go with -t, -f and -o");

	struct file files[] = { { .path = call->operands[0] }, { .path = call->operands[1] } };
	bool ok = load(&files[0], request->parents[0], &err) &&
		  load(&files[1], request->parents[1], &err) && compare(request, files, &err);

	for (unsigned side = 0; side < 2; side++) {
		d2c_types_free(files[side].types);
		d2c_source_close(&files[side].source);
	}
	if (ok)
		return request->differs ? EXIT_DIFFERENT : D2C_EXIT_DONE;
	d2c_print_error(NULL, &err);
	return EXIT_TROUBLE;
}

static int run(struct d2c_call *call)
{
	struct request request = { 0 };
	int status = d2c_read_options(call, &request) ? diff(call, &request) : call->status;

	free(request.wishes.at);
	return status;
}

int main(int argc, char **argv)
{
	static const struct d2c_command command = {
		.usage = usage, groups, notes, run, .trouble_status = EXIT_TROUBLE
	};

	return d2c_main((struct d2c_call){ &command, argc, .argv = argv });
}
