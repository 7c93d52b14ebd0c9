#include "converter/load/formats.h"

#include <string.h>

#define AT(field) offsetof(struct d2c_format_options, field)

const struct d2c_format d2c_dwarf_format = { .name = "DWARF", .key = "dwarf" };

const struct d2c_format *const d2c_formats[] = {
	[D2C_FORMAT_CTF] = &d2c_ctf_format,
	[D2C_FORMAT_BTF] = &d2c_btf_format,
	[D2C_FORMAT_GNU_CTF] = &d2c_gnu_ctf_format,
};

/* BTF also goes first because a pool can borrow its names. */
const struct d2c_format *const d2c_preferred_formats[] = { &d2c_btf_format, &d2c_ctf_format,
							   &d2c_dwarf_format, &d2c_gnu_ctf_format };

static const size_t option_offsets[] = { [D2C_FORMAT_CTF] = AT(ctf),
					 [D2C_FORMAT_BTF] = AT(btf),
					 [D2C_FORMAT_GNU_CTF] = AT(gnu_ctf) };

static bool leave_out_of_btf(const struct d2c_setting *s)
{
	struct d2c_format_options *options = s->options;
	struct d2c_btf_options *btf = &options->btf;
	bool *const flags[] = { &btf->no_floats, &btf->no_enum64, &btf->no_type_tags,
				&btf->no_decl_tags, &options->records.no_kfunc_tags };
	const char *list = s->value;

	do {
		size_t length = strcspn(list, ",");
		unsigned choice;

		if (!d2c_parse_choice(s->option->takes, list, length, &choice, s->err))
			return false;
		*flags[choice] = true;
		list += length;
	} while (*list++);
	return true;
}

/* It is here because it also sets an option of the symbols' records. */
static const struct d2c_option btf_without_rows[] = {
	{ "btf-without", .takes = "float|enum64|type-tag|decl-tag|kfunc-tag", leave_out_of_btf,
	  .help = "Leave out what an old kernel refuses.", .is_list = true },
	{ 0 },
};

static bool leave_uncompressed(const struct d2c_setting *s)
{
	struct d2c_format_options *options = s->options;

	options->ctf.no_compress = options->gnu_ctf.no_compress = true;
	return true;
}

static const struct d2c_option compression_rows[] = {
	{ "no-compress", .set = leave_uncompressed, .help = "Leave CTF and GNU CTF uncompressed." },
	{ 0 },
};

static const struct d2c_option record_rows[] = {
	{ "vars", .takes = "all|percpu|none", d2c_set_choice, AT(records.variables),
	  "Which variables are described. The default is 'all'." },
	{ "symbol-rules", .takes = "auto|exact|kernel", d2c_set_choice, AT(records.rules),
	  "Which functions and variables get a record: all whose type is certain, or those that "
	  "Linux expects. The default, 'auto', is 'kernel' for a kernel or module." },
	{ "kfunc-attributes", .set = d2c_set_flag, AT(records.kfunc_attributes),
	  "Tag the arena pointers of kfuncs. Older kernels refuse such BTF." },
	{ 0 },
};

const struct d2c_option_group d2c_format_groups[] = {
	{ "CTF", .rows = d2c_ctf_rows, AT(ctf) },
	{ .rows = compression_rows },
	{ "GNU CTF", .rows = d2c_gnu_ctf_rows, AT(gnu_ctf) },
	{ "BTF", .rows = d2c_btf_rows, AT(btf) },
	{ .rows = btf_without_rows },
	{ .rows = record_rows },
	{ 0 },
};

const struct d2c_option_group d2c_reading_groups[] = {
	{ .rows = d2c_gnu_ctf_rows, AT(gnu_ctf) },
	{ 0 },
};

const struct d2c_option d2c_archive_rows[] = {
	{ "gnu-ctf-archive", .takes = "OUT", d2c_set_text, AT(requests[D2C_FORMAT_GNU_CTF].archive),
	  "Write a vmlinux.ctfa: the kernel is --parent, and each module is a member.",
	  .release = 1 },
	{ 0 },
};

size_t d2c_format_index(const struct d2c_format *format)
{
	size_t index = 0;

	while (d2c_formats[index] != format)
		index++;
	return index;
}

const void *d2c_options_of(const struct d2c_format_options *options,
			   const struct d2c_format *format)
{
	return (const char *)options + option_offsets[d2c_format_index(format)];
}
