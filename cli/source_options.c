#include "cli/source_options.h"

#include "dwarf/options.h"

#include <string.h>

#define AT(field) offsetof(struct d2c_source_arguments, field)
#define IN_SCAN(field) AT(load.scan.field)

/* The row's constant is a format's index, or the one after the last for DWARF. */
static bool set_format(const struct d2c_setting *s)
{
	struct d2c_source_arguments *arguments = s->options;
	unsigned index = s->option->constant;
	const struct d2c_format *format =
		index < D2C_FORMAT_COUNT ? d2c_formats[index] : &d2c_dwarf_format;
	const struct d2c_call *call = s->context;

	if (!arguments->first.format)
		arguments->first.format = format;
	if (format != arguments->first.format && !arguments->allows_several)
		return d2c_end_call(
			s, d2c_usage_error(call->name, "choose one of --dwarf, " D2C_FORMAT_KEYS));
	arguments->load.format = format;
	arguments->named |= 1U << index;
	return true;
}

#define ROW(key, index, since) { key, .set = set_format, .constant = (index), .release = (since) }

static const struct d2c_option dwarf_rows[] = { ROW("dwarf", D2C_FORMAT_COUNT, 0), { 0 } };
const struct d2c_option d2c_container_rows[] = { D2C_ROW_FOR_EACH_FORMAT(ROW), { 0 } };

const struct d2c_option_group d2c_source_groups[] = {
	{ .rows = dwarf_rows },
	{ .rows = d2c_container_rows,
	  .help = "Choose what to read. The default is " D2C_DEFAULT_SOURCE "." },
	{ 0 },
};

/* For a field of `load`. */
static bool set_path(const struct d2c_setting *s)
{
	const char **first = (const char **)((char *)s->field - AT(load) + AT(first));

	if (!*first)
		*first = s->value;
	return d2c_set_text(s);
}

static bool set_parent(const struct d2c_setting *s)
{
	struct d2c_source_arguments *arguments = s->options;

	arguments->load.grandparent = arguments->load.parent;
	return set_path(s);
}

static const struct d2c_option parent_rows[] = {
	{ "parent", .takes = "FILE", set_parent, AT(load.parent),
	  "The parent of a child container, in an object or bare. If that is split BTF too, name "
	  "its own parent with an earlier --parent." },
	{ 0 },
};

static const struct d2c_option debug_file_rows[] = {
	{ "debug-file", .takes = "FILE", set_path, AT(load.debug_file),
	  "Take the DWARF from FILE." },
	D2C_SEARCH_ROWS(set_path, IN_SCAN),
	{ 0 },
};

const struct d2c_option_group d2c_load_groups[] = {
	{ .rows = parent_rows },
	{ .groups = d2c_reading_groups, .offset = AT(load.formats) },
	{ .rows = d2c_help_rows },
	{ "Where DWARF is read", .rows = debug_file_rows },
	{ .rows = d2c_scan_rows, AT(load.scan), .without = "debug-dir|root" },
	{ 0 },
};

static bool set_colour(const struct d2c_setting *s)
{
	enum {
		NEVER,
		ALWAYS,
		AUTO
	};
	unsigned choice;

	if (!d2c_parse_choice(s->option->takes, s->value, strlen(s->value), &choice, s->err))
		return false;
	*(bool *)s->field = choice == AUTO ? d2c_wants_colour(stdout) : choice == ALWAYS;
	return true;
}

const struct d2c_option d2c_colour_rows[] = {
	{ "color", .takes = "never|always|auto", set_colour,
	  .help = "The default, 'auto', uses colour on a terminal unless NO_COLOR is set." },
	{ 0 },
};
