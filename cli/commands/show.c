/* dwarf2ctf show: prints layouts. */
#include "inspect/show/show.h"
#include "cli/commands/commands.h"
#include "cli/source_options.h"
#include "inspect/show/answers.h"
#include "inspect/show/inlined.h"

#include <errno.h>
#include <sys/stat.h>

static const char usage[] =
	"Usage: dwarf2ctf show [OPTION]... FILE [NAME]...\n"
	"       dwarf2ctf show [OPTION]... NAME...\n"
	"Print types, functions and variables as C, with offsets, holes and cache lines.\n"
	"A NAME may be a shell pattern, and may follow struct, union, enum, typedef,\n"
	"function or variable: 'struct tcp_*'. Without one, every struct and union is\n"
	"shown. Without a FILE, the running kernel and its modules are asked.\n"
	"A NAME may also ask for a member (page.flags), for what lies at an offset\n"
	"(page+0x28), for an enumerator (pid_type=2) or for the type of an id ('#12').\n";

enum {
	DEFAULT_CACHE_LINE = 64,
	MAX_CACHE_LINE = 1 << 16,
};

struct arguments {
	struct d2c_source_arguments source;
	struct d2c_show_options show;
	unsigned questions; /* a bit for each that an option asks */
	bool inlined, json;
};

#define AT(field) offsetof(struct arguments, field)
#define ASK(question) .set = d2c_add_bits, AT(questions), .constant = 1 << (question)

static bool set_sizes(const struct d2c_setting *s)
{
	struct arguments *arguments = s->options;

	arguments->questions |= 1 << D2C_ASK_SIZES;
	arguments->show.order = D2C_BY_SIZE;
	return !s->value || d2c_set_choice(s);
}

static const struct d2c_option rows[] = {
	{ "expand", 'E', .set = d2c_set_flag, AT(show.expand),
	  "Open embedded structs and unions, too." },
	{ .letter = 's', .set = set_sizes }, /* apart, since it takes no value */
	{ "sizes", .takes = "size|waste|saving", set_sizes, AT(show.order),
	  "List the types instead: by size, the default, by wasted bytes, or by what "
	  "--reorder would save.",
	  .is_optional = true },
	{ "svg", ASK(D2C_ASK_PICTURE), .help = "Draw the layouts as an SVG picture instead." },
	{ "users", ASK(D2C_ASK_USERS),
	  .help = "List what embeds each type, points to it, takes it or returns it.",
	  .release = 1 },
	{ "reorder", ASK(D2C_ASK_ORDER),
	  .help = "Print each struct in the smallest order that keeps every alignment.",
	  .release = 1 },
	{ "source", ASK(D2C_ASK_SOURCE),
	  .help = "Print the file and line of each definition, from the DWARF.", .release = 1 },
	{ "inlined", .set = d2c_set_flag, AT(inlined),
	  "List where the functions are inlined instead, and where their arguments are there. If "
	  "the file's BTF does not say, its DWARF is read.",
	  .release = 1 },
	{ "json", .set = d2c_set_flag, AT(json), "Print the answers as JSON.", .release = 1 },
	{ "cache-line", .takes = "N", d2c_set_number, AT(show.cache_line),
	  "The size of a cache line in bytes. The default is 64.", .lowest = 8,
	  .highest = MAX_CACHE_LINE },
	{ "hex", .set = d2c_set_flag, AT(show.hex),
	  "Print offsets, sizes and values in hexadecimal." },
	{ 0 },
};

static const struct d2c_option_group groups[] = {
	{ "Options", .rows = rows },
	{ .rows = d2c_colour_rows, AT(show.colour) },
	{ .groups = d2c_source_groups, .offset = AT(source) },
	{ .groups = d2c_load_groups, .offset = AT(source) },
	{ 0 },
};

/* `*from_dwarf` stays NULL unless the types lack sites, and the user left the format open. */
static bool look_for_sites(const struct d2c_types *types, struct d2c_load_options load,
			   struct d2c_types **from_dwarf, struct d2c_error *err)
{
	if (load.format || types->format == &d2c_dwarf_format || d2c_has_sites(types))
		return true;
	load.format = &d2c_dwarf_format;
	return d2c_types_of_source(types->own_source, &load, from_dwarf, err) ||
	       (err->code == D2C_ERROR_NO_DWARF &&
		d2c_fail_within(err, "its %s has no inline sites", types->format->name));
}

static bool show_sites(const struct d2c_types *types, const struct arguments *arguments,
		       char *const *names, size_t count, struct d2c_error *err)
{
	struct d2c_catalog catalog;
	bool ok = d2c_catalog_init(&catalog, types->graph, types->first_own, err) &&
		  d2c_show_inlined(types, &catalog, names, count, arguments->json, stdout, err);

	d2c_catalog_free(&catalog);
	return ok;
}

static bool show_inlined(const struct arguments *arguments, const char *path, char *const *names,
			 size_t count, struct d2c_error *err)
{
	struct d2c_load_options load = arguments->source.load;
	struct d2c_types *types, *from_dwarf = NULL;
	bool ok;

	load.scan.inline_sites = true;
	ok = d2c_types_of_file(path, &load, &types, err) &&
	     look_for_sites(types, load, &from_dwarf, err) &&
	     show_sites(from_dwarf ? from_dwarf : types, arguments, names, count, err) &&
	     d2c_source_check(types->own_source, err);
	d2c_types_free(from_dwarf);
	d2c_types_free(types);
	return ok;
}

/* Without a path, the running kernel is asked. */
static bool show(const struct arguments *arguments, const char *path, char *const *names,
		 size_t count, struct d2c_error *err)
{
	enum d2c_question question =
		arguments->questions ? __builtin_ctz(arguments->questions) : D2C_ASK_LAYOUT;
	struct d2c_places places = { &arguments->source.load, names, count,
				     .wants_only_one = question == D2C_ASK_PICTURE };
	bool ok;

	if (arguments->inlined)
		return show_inlined(arguments, path ? path : D2C_KERNEL_DIRECTORY "/vmlinux.inline",
				    names, count, err);
	ok = (path ? d2c_places_in_file(&places, path, err) : d2c_places_in_kernel(&places, err)) &&
	     d2c_answer(&places, question, &arguments->show, arguments->json, stdout, err) &&
	     d2c_places_check(&places, err);
	d2c_places_free(&places);
	return ok;
}

static bool is_name(const char *operand)
{
	struct stat status;

	return !strchr(operand, '/') && strcmp(operand, "-") != 0 && lstat(operand, &status) != 0 &&
	       errno == ENOENT;
}

static int show_operands(const struct arguments *arguments, char *const *operands, size_t count)
{
	struct d2c_error err;

	if (!is_name(operands[0]))
		return show(arguments, operands[0], operands + 1, count - 1, &err)
			       ? D2C_EXIT_DONE
			       : d2c_print_error(operands[0], &err);
	if (show(arguments, NULL, operands, count, &err))
		return D2C_EXIT_DONE;
	return d2c_print_failure(operands[0], "cannot open: %s; and in the running kernel, %s",
				 strerror(ENOENT), err.text);
}

static int run(struct d2c_call *call)
{
	struct arguments arguments = {
		.show = { .cache_line = DEFAULT_CACHE_LINE, .colour = d2c_wants_colour(stdout) },
	};

	if (!d2c_read_options(call, &arguments))
		return call->status;
	if (!call->operand_count)
		return d2c_usage_error("show", "no file to show");
	if (__builtin_popcount(arguments.questions) + arguments.inlined > 1)
		return d2c_usage_error(
			"show",
			"choose one of --sizes, --svg, --users, --reorder, --source and --inlined");
	if (arguments.json && arguments.questions == 1 << D2C_ASK_PICTURE)
		return d2c_usage_error("show", "choose one of --svg and --json");
	if (arguments.questions == 1 << D2C_ASK_USERS && call->operand_count == 1 &&
	    !is_name(call->operands[0]))
		return d2c_usage_error("show", "--users needs the name of a type");
	return show_operands(&arguments, call->operands, (size_t)call->operand_count);
}

const struct d2c_command d2c_show_command = {
	"show", "print layouts with their offsets, holes and cache lines", usage, groups, .run = run
};
