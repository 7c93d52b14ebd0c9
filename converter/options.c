#include "converter/options.h"

#include "dwarf/options.h"
#include "object/write/output.h"
#include "support/threads.h"

#include <string.h>

#define AT(field) offsetof(struct d2c_convert_options, field)
#define NAME_ROW(key, format, since) \
	{ key, .set = d2c_set_flag, AT(formats.requests[format].named), .release = (since) }
#define FILE_ROW(key, format, since)                                                    \
	{ key "-file", .takes = "OUT", d2c_set_text, AT(formats.requests[format].file), \
	  .release = (since) }

static const struct d2c_option format_rows[] = { D2C_ROW_FOR_EACH_FORMAT(NAME_ROW), { 0 } };
const struct d2c_option d2c_bare_file_rows[] = { D2C_ROW_FOR_EACH_FORMAT(FILE_ROW), { 0 } };

static bool set_parents(const struct d2c_setting *s)
{
	struct d2c_convert_options *options = s->options;

	for (int format = 0; format < D2C_FORMAT_COUNT; format++)
		options->formats.requests[format].parent = s->value;
	return true;
}

static const struct d2c_option output_rows[] = {
	{ "output", 'o', "OUT", d2c_set_text, AT(output),
	  .help = "Write a changed copy, and leave FILE alone." },
	{ "parent", .takes = "FILE", set_parents, AT(formats.requests[0].parent),
	  "Write children of the containers stored in FILE, an object or a bare container. A child "
	  "holds only the types that its parent lacks." },
	{ "strip-signature", .set = d2c_set_flag, AT(strip_signature),
	  "Allow a change to a signed module, and drop the signature that it voids." },
	{ "compact", .set = d2c_set_flag, AT(compact),
	  "Leave no old section table in the file as unused bytes. This moves the sections that "
	  "are not loaded, and so is best for a stripped file.",
	  .release = 1 },
	{ 0 },
};

static bool add_name(const struct d2c_setting *s)
{
	return d2c_name_list_add(s->field, s->value, s->err);
}

static bool add_names(const struct d2c_setting *s)
{
	return d2c_name_list_split(s->field, s->value, s->err);
}

const struct d2c_option d2c_keep_rows[] = {
	{ "keep", .takes = "NAME", add_names, AT(keep.names),
	  "Write only this type, function or variable, and the types that it reaches. NAME is as "
	  "for 'show'. These three options add up, and may be repeated.",
	  .release = 1, .noun = "a name" },
	{ "keep-file", .takes = "LIST", add_name, AT(keep.lists),
	  "The same for each name in LIST, which has one on each line or is a Module.symvers.",
	  .release = 1 },
	{ "keep-exported", .set = d2c_set_flag, AT(keep.exported),
	  "The same for each symbol that is defined in .dynsym, or is in the export tables of a "
	  "kernel or module.",
	  .release = 1 },
	{ 0 },
};

static const struct d2c_option site_rows[] = {
	{ "inline-sites", .set = d2c_set_flag, AT(scan.inline_sites),
	  "Also write where each function is inlined, and where its arguments are there. Linux "
	  "reads such BTF from 7.4 on; older readers refuse it.",
	  .release = 1 },
	{ 0 },
};

void d2c_convert_options_free(struct d2c_convert_options *options)
{
	d2c_name_list_free(&options->keep.names);
	d2c_name_list_free(&options->keep.lists);
}

bool d2c_set_source(const struct d2c_setting *s)
{
	const struct d2c_format *const *format = d2c_preferred_formats;
	unsigned choice;

	if (!d2c_parse_choice(s->option->takes, s->value, strlen(s->value), &choice, s->err))
		return false;
	while (strcmp((*format)->key, s->value) != 0)
		format++;
	*(const struct d2c_format **)s->field = *format;
	return true;
}

static const struct d2c_option input_rows[] = {
	{ "from", .takes = D2C_SOURCE_KEYS, d2c_set_source, AT(from),
	  "Where the types come from. The default is the DWARF, but a bare container or a boot "
	  "image gives its own, and then needs a bare output.",
	  .release = 1 },
	{ "debug-file", .takes = "FILE", d2c_set_text, AT(debug_file),
	  "Take the DWARF from FILE. One from another build is refused." },
	{ 0 },
};

const struct d2c_option d2c_general_rows[] = {
	{ "jobs", 'j', "N", d2c_set_number, AT(threads),
	  "Use N threads. The default is one for each CPU that the process may use. The bytes "
	  "written never depend on it.",
	  .lowest = 1, .highest = D2C_MAX_THREADS, .noun = "a number" },
	{ 0 },
};

const struct d2c_option_group d2c_convert_groups[] = {
	{ "Output", format_rows,
	  .help = "Write only the formats that are named. The default is CTF and BTF." },
	{ .rows = d2c_bare_file_rows,
	  .help = "Write the bare container to OUT, not into the object. '-' is standard output. "
		  "Another format is written only if it is asked for too." },
	{ .rows = output_rows },
	{ .rows = d2c_keep_rows },
	{ .groups = d2c_format_groups, .offset = AT(formats) },
	{ .rows = site_rows },
	{ "Input", .rows = input_rows },
	{ .rows = d2c_scan_rows, AT(scan) },
	{ "General", .rows = d2c_general_rows },
	{ 0 },
};

const char *d2c_option_text(const struct d2c_convert_options *options,
			    const struct d2c_listed_option *option)
{
	const char *field = (const char *)options + option->offset + option->row->offset;
	const char *text = NULL;

	if (option->row->set == d2c_set_text || option->row->set == set_parents)
		memcpy((void *)&text, field, sizeof(text));
	return text;
}

static bool is_named(const struct d2c_request *request)
{
	return request->named || request->file;
}

bool d2c_wants(const struct d2c_convert_options *options, size_t format)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (is_named(&options->formats.requests[i]))
			return is_named(&options->formats.requests[format]);
	return d2c_formats[format]->by_default;
}

bool d2c_writes_object(const struct d2c_convert_options *options)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (d2c_wants(options, i) && !options->formats.requests[i].file)
			return true;
	return false;
}

bool d2c_writes_bare_file(const struct d2c_convert_options *options)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (options->formats.requests[i].file)
			return true;
	return false;
}

static bool outputs_collide(const struct d2c_convert_options *options)
{
	const struct d2c_request *requests = options->formats.requests;

	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++) {
		if (d2c_outputs_collide(requests[i].file, options->output))
			return true;
		for (size_t other = i + 1; other < D2C_FORMAT_COUNT; other++)
			if (d2c_outputs_collide(requests[i].file, requests[other].file))
				return true;
		for (size_t other = 0; other < D2C_FORMAT_COUNT; other++)
			if (d2c_outputs_collide(requests[i].file, requests[other].archive))
				return true;
	}
	return false;
}

static bool wants_records(const struct d2c_convert_options *options)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (d2c_wants(options, i) && !d2c_formats[i]->symbols_by_slot)
			return true;
	return false;
}

const char *d2c_find_option_conflict(const struct d2c_convert_options *options)
{
	const struct d2c_request *requests = options->formats.requests;

	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++) {
		const struct d2c_format *format = d2c_formats[i];
		const char *conflict = NULL;

		if (format->find_conflict)
			conflict = format->find_conflict(d2c_options_of(&options->formats, format),
							 &requests[i], d2c_wants(options, i));
		if (conflict)
			return conflict;
		if (outputs_collide(options))
			return "two outputs cannot go to the same file";
	}
	if (options->debug_file && d2c_reads_container(options))
		return "--debug-file goes only with --from dwarf";
	if (options->scan.inline_sites && d2c_reads_container(options))
		return "--inline-sites goes only with --from dwarf";
	if (options->scan.inline_sites && !wants_records(options))
		return "--inline-sites needs BTF";
	if (options->output && !d2c_writes_object(options))
		return "-o has nothing to write, since only bare containers were asked for";
	return NULL;
}
