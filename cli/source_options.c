#include "cli/source_options.h"

#include "dwarf/options.h"

#include <string.h>

#define AT(field) offsetof(struct d2c_source_arguments, field)

/* The row's constant is a format's index, or the one after the last for DWARF. */
static bool set_format(const struct d2c_setting *s)
{
	struct d2c_source_arguments *arguments = s->options;
	unsigned index = s->option->constant;
	const struct d2c_format *format =
		index < D2C_FORMAT_COUNT ? d2c_formats[index] : &d2c_dwarf_format;
	const struct d2c_call *call = s->context;

	if (!arguments->first_format)
		arguments->first_format = format;
	if (format != arguments->first_format && !arguments->allows_several)
		return d2c_end_call(
			s, d2c_usage_error(call->name, "choose one of --dwarf, " D2C_FORMAT_KEYS));
	arguments->load.format = format;
	arguments->named |= 1U << index;
	return true;
}

#define ROW(key, index) { key, .set = set_format, .constant = index }

static const struct d2c_option dwarf_rows[] = { ROW("dwarf", D2C_FORMAT_COUNT), { 0 } };
const struct d2c_option d2c_container_rows[] = { D2C_ROW_FOR_EACH_FORMAT(ROW), { 0 } };

const struct d2c_option_group d2c_source_groups[] = {
	{ .rows = dwarf_rows },
	{ .rows = d2c_container_rows,
	  .help = "Choose what to read. The default is the first that the file holds "
		  "of " D2C_FORMAT_NAMES_AS_PREFERRED ", else the DWARF." },
	{ 0 },
};

static bool set_parent(const struct d2c_setting *s)
{
	struct d2c_source_arguments *arguments = s->options;

	if (!arguments->first_parent)
		arguments->first_parent = s->value;
	arguments->load.grandparent = arguments->load.parent;
	return d2c_set_text(s);
}

static bool set_debug_file(const struct d2c_setting *s)
{
	struct d2c_source_arguments *arguments = s->options;

	if (!arguments->first_debug_file)
		arguments->first_debug_file = s->value;
	return d2c_set_text(s);
}

static const struct d2c_option parent_rows[] = {
	{ "parent", .takes = "FILE", set_parent, AT(load.parent),
	  "The parent of a child container, in an object or bare. If that is split BTF too, name "
	  "its own parent with an earlier --parent." },
	{ 0 },
};

static const struct d2c_option debug_file_rows[] = {
	{ "debug-file", .takes = "FILE", set_debug_file, AT(load.debug_file),
	  "Take the DWARF from FILE." },
	{ 0 },
};

const struct d2c_option_group d2c_load_groups[] = {
	{ .rows = parent_rows },
	{ .rows = d2c_help_rows },
	{ "Where DWARF is read", .rows = debug_file_rows },
	{ .rows = d2c_scan_rows, AT(load.scan) },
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
