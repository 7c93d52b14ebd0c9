/* dwarf2ctf show: prints layouts. */
#include "inspect/show/show.h"
#include "cli/commands/commands.h"
#include "cli/source_options.h"
#include "inspect/show/inlined.h"

#include <stdlib.h>

static const char usage[] =
	"Usage: dwarf2ctf show [OPTION]... FILE [NAME]...\n"
	"Print types, functions and variables as C, with offsets, holes and cache lines.\n"
	"A NAME may be a shell pattern, and may follow struct, union, enum, typedef,\n"
	"function or variable: 'struct tcp_*'. Without one, every struct and union is\n"
	"shown.\n";

enum {
	DEFAULT_CACHE_LINE = 64,
	MAX_CACHE_LINE = 1 << 16,
};

struct arguments {
	struct d2c_source_arguments source;
	struct d2c_show_options show;
	bool sizes, svg, inlined, json;
};

#define AT(field) offsetof(struct arguments, field)

static bool set_sizes(const struct d2c_setting *s)
{
	struct arguments *arguments = s->options;

	arguments->sizes = true;
	arguments->show.order = D2C_BY_SIZE;
	return !s->value || d2c_set_choice(s);
}

static const struct d2c_option rows[] = {
	{ "expand", 'E', .set = d2c_set_flag, AT(show.expand),
	  "Open embedded structs and unions, too." },
	{ .letter = 's', .set = set_sizes }, /* apart, since it takes no value */
	{ "sizes", .takes = "size|waste", set_sizes, AT(show.order),
	  "List the types instead: by size, the default, or by wasted bytes.",
	  .is_optional = true },
	{ "svg", .set = d2c_set_flag, AT(svg), "Draw the layouts as an SVG picture instead." },
	{ "inlined", .set = d2c_set_flag, AT(inlined),
	  "List where the functions are inlined instead, and where their arguments are there. If "
	  "the file's BTF does not say, its DWARF is read.",
	  .release = 1 },
	{ "json", .set = d2c_set_flag, AT(json), "With --inlined, print JSON.", .release = 1 },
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

static bool show(const struct d2c_catalog *catalog, const struct arguments *arguments,
		 char *const *names, size_t count, struct d2c_error *err)
{
	d2c_id_list records = { 0 };
	bool ok = count ? d2c_select(catalog, names, count, false, &records, err)
			: d2c_select_layouts(catalog, &records, err);

	if (ok && count && (arguments->sizes || arguments->svg))
		ok = d2c_keep_layouts(catalog, &records, err);
	if (ok && arguments->sizes)
		ok = d2c_show_sizes(catalog, &records, &arguments->show, stdout, err);
	else if (ok && arguments->svg)
		ok = d2c_show_svg(catalog, &records, &arguments->show, stdout, err);
	else if (ok)
		ok = d2c_show(catalog, &records, &arguments->show, stdout, err);
	free(records.at);
	return ok;
}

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

static bool show_types(const struct d2c_types *types, const struct arguments *arguments,
		       char *const *names, size_t count, struct d2c_error *err)
{
	struct d2c_catalog catalog;
	bool ok = d2c_catalog_init(&catalog, types->graph, types->first_own, err);

	if (ok && arguments->inlined)
		ok = d2c_show_inlined(types, &catalog, names, count, arguments->json, stdout, err);
	else if (ok)
		ok = show(&catalog, arguments, names, count, err);
	d2c_catalog_free(&catalog);
	return ok;
}

static int show_file(const struct arguments *arguments, char *const *operands, size_t count)
{
	struct d2c_load_options load = arguments->source.load;
	struct d2c_types *types, *from_dwarf = NULL;
	struct d2c_error err;
	bool ok;

	load.scan.inline_sites = arguments->inlined;
	ok = d2c_types_of_file(operands[0], &load, &types, &err) &&
	     (!arguments->inlined || look_for_sites(types, load, &from_dwarf, &err)) &&
	     show_types(from_dwarf ? from_dwarf : types, arguments, operands + 1, count - 1,
			&err) &&
	     d2c_source_check(types->own_source, &err);
	d2c_types_free(from_dwarf);
	d2c_types_free(types);
	return ok ? D2C_EXIT_DONE : d2c_print_error(operands[0], &err);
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
	if (arguments.sizes && arguments.svg)
		return d2c_usage_error("show", "choose one of --sizes and --svg");
	if (arguments.inlined && (arguments.sizes || arguments.svg))
		return d2c_usage_error("show", "--inlined goes with neither --sizes nor --svg");
	if (arguments.json && !arguments.inlined)
		return d2c_usage_error("show", "--json needs --inlined");
	return show_file(&arguments, call->operands, (size_t)call->operand_count);
}

const struct d2c_command d2c_show_command = {
	"show", "print layouts with their offsets, holes and cache lines", usage, groups, .run = run
};
