#include "inspect/show/show.h"
#include "cli/commands/commands.h"
#include "cli/source_options.h"

#include <stdlib.h>

static const char help[] =
	"Usage: dwarf2ctf show [OPTION]... FILE [NAME]...\n"
	"Print types, functions and variables as C, with offsets, holes and cache lines.\n"
	"A NAME may be a shell pattern, and may follow struct, union, enum, typedef, function or\n"
	"variable: 'struct tcp_*'. Without one, every struct and union is shown.\n"
	"\n"
	"  -E, --expand          open embedded structs and unions, too\n"
	"  -s, --sizes[=ORDER]   list them by 'size' (default) or by 'waste' instead\n"
	"      --svg             draw them as an SVG picture instead\n"
	"      --cache-line N    the size of a cache line, in bytes (default 64)\n"
	"      --hex             offsets, sizes and values in hexadecimal\n"
	"      --color WHEN      'auto' (on a terminal, unless NO_COLOR is set), 'always' or "
	"'never'\n"
	"      --dwarf, --ctf, --btf\n"
	"                        what to read; default: the first there of BTF, CTF and DWARF\n";

enum {
	OPTION_CACHE_LINE = D2C_FIRST_OWN_OPTION,
	OPTION_HEX,
	OPTION_SVG,
};

enum {
	DEFAULT_CACHE_LINE = 64,
	MAX_CACHE_LINE = 1 << 16,
};

struct arguments {
	struct d2c_load_options load;
	struct d2c_show_options show;
	bool sizes, svg;
};

static bool set_option(struct arguments *arguments, int option, const char *value)
{
	struct d2c_show_options *show = &arguments->show;
	unsigned order = D2C_BY_SIZE;

	switch (option) {
	case 'E':
		return show->expand = true;
	case 's':
		if (value && !d2c_parse_choice("show", "--sizes", value, "size|waste", &order))
			return false;
		show->order = order;
		return arguments->sizes = true;
	case OPTION_HEX:
		return show->hex = true;
	case OPTION_SVG:
		return arguments->svg = true;
	case OPTION_CACHE_LINE:
		return d2c_parse_number("show", "--cache-line", value, 8, MAX_CACHE_LINE,
					&show->cache_line);
	case D2C_OPTION_COLOR:
		return d2c_parse_colour("show", value, &show->colour);
	default:
		return d2c_set_source_option("show", option, value, &arguments->load);
	}
}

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

static int show_file(const struct arguments *arguments, char *const *operands, size_t count)
{
	struct d2c_load_options load = d2c_options_for(operands[0], &arguments->load);
	struct d2c_catalog catalog = { 0 };
	struct d2c_loaded *loaded;
	struct d2c_error err;
	bool ok = d2c_load_types(operands[0], &load, &loaded, &err) &&
		  d2c_catalog_init(&catalog, &loaded->graph, loaded->first_own, &err) &&
		  show(&catalog, arguments, operands + 1, count - 1, &err);

	d2c_catalog_free(&catalog);
	d2c_loaded_free(loaded);
	return ok ? D2C_EXIT_DONE : d2c_print_error(operands[0], &err);
}

int d2c_command_show(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "cache-line", required_argument, NULL, OPTION_CACHE_LINE },
		{ "color", required_argument, NULL, D2C_OPTION_COLOR },
		{ "expand", no_argument, NULL, 'E' },
		{ "hex", no_argument, NULL, OPTION_HEX },
		{ "sizes", optional_argument, NULL, 's' },
		{ "svg", no_argument, NULL, OPTION_SVG },
		D2C_SOURCE_OPTIONS,
		{ 0 },
	};
	struct arguments arguments = {
		.show = { .cache_line = DEFAULT_CACHE_LINE, .colour = d2c_wants_colour(stdout) },
	};
	int option;

	while ((option = d2c_next_option("show", argc, argv, "Ehs", long_options)) != -1) {
		if (option == 'h')
			return d2c_print_source_help(help);
		if (!set_option(&arguments, option, optarg))
			return D2C_EXIT_USAGE;
	}
	if (optind == argc)
		return d2c_usage_error("show", "no file to show");
	if (arguments.sizes && arguments.svg)
		return d2c_usage_error("show", "choose one of --sizes and --svg");
	return show_file(&arguments, argv + optind, (size_t)(argc - optind));
}
