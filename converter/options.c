#include "converter/options.h"

#include "support/threads.h"

#include <string.h>

#define AT(field) offsetof(struct d2c_convert_options, field)
#define IN_SCAN(field) offsetof(struct d2c_scan_options, field)
#define IN_RECORDS(field) offsetof(struct d2c_record_options, field)

static const struct d2c_option format_rows[] = {
	{ "ctf", .set = d2c_set_flag, AT(formats[D2C_FORMAT_CTF].wanted) },
	{ "btf", .set = d2c_set_flag, AT(formats[D2C_FORMAT_BTF].wanted) },
	{ 0 },
};

static const struct d2c_option bare_file_rows[] = {
	{ "ctf-file", .takes = "OUT", d2c_set_text, AT(formats[D2C_FORMAT_CTF].file) },
	{ "btf-file", .takes = "OUT", d2c_set_text, AT(formats[D2C_FORMAT_BTF].file) },
	{ 0 },
};

static bool set_parents(const struct d2c_setting *s)
{
	struct d2c_convert_options *options = s->options;

	for (int format = 0; format < D2C_FORMAT_COUNT; format++)
		options->formats[format].parent = s->value;
	return true;
}

static const struct d2c_option output_rows[] = {
	{ "output", 'o', "OUT", d2c_set_text, AT(output),
	  .help = "Write a changed copy, and leave FILE alone." },
	{ "parent", .takes = "FILE", set_parents, AT(formats[0].parent),
	  "Write children of the containers stored in FILE, an object or a bare container. A child "
	  "holds only the types that its parent lacks." },
	{ "strip-signature", .set = d2c_set_flag, AT(strip_signature),
	  "Allow a change to a signed module, and drop the signature that it voids." },
	{ 0 },
};

static bool set_ctf_version(const struct d2c_setting *s)
{
	static const unsigned versions[] = { 0, 2, 3 };
	unsigned *version = s->field;

	if (!d2c_set_choice(s))
		return false;
	*version = versions[*version];
	return true;
}

static const struct d2c_option ctf_rows[] = {
	{ "label", .takes = "LABEL", d2c_set_text, AT(label),
	  "The default is the parent's label, or 'dwarf2ctf'.", .noun = "a text" },
	{ "ctf-version", .takes = "auto|2|3", set_ctf_version, AT(ctf_version),
	  "The default, 'auto', takes the parent's version; without a parent it is 2 where all "
	  "fits, else 3." },
	{ "no-compress", .set = d2c_set_flag, AT(no_compress),
	  "Leave the container uncompressed." },
	{ "dynsym", .set = d2c_set_flag, AT(dynsym),
	  "Follow .dynsym rather than .symtab. This is automatic in a file without .symtab." },
	{ 0 },
};

static bool leave_out_of_btf(const struct d2c_setting *s)
{
	struct d2c_convert_options *options = s->options;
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

static const struct d2c_option btf_rows[] = {
	{ "replace-btf", .set = d2c_set_flag, AT(replace_btf),
	  "Replace a .BTF that is in use: one in a Linux kernel or module, or beside a .BTF.ext. "
	  "Other sections and files hold its type ids, so by default it is kept, and --btf is an "
	  "error. That of a linked vmlinux can never be replaced." },
	{ "distill-base", .set = d2c_set_flag, AT(distill_base),
	  "With --parent, also write .BTF.base, so that an out-of-tree module loads on a later "
	  "build of its kernel." },
	{ "flatten-arrays", .set = d2c_set_constant, AT(flattening),
	  .constant = D2C_FLATTEN_ALWAYS },
	{ "no-flatten-arrays", .set = d2c_set_constant, AT(flattening),
	  "Whether to write [2][3] as [6], as BPF programs expect of a kernel. The default "
	  "flattens only in a Linux kernel or module.",
	  .constant = D2C_FLATTEN_NEVER },
	{ "btf-without", .takes = "float|enum64|type-tag|decl-tag|kfunc-tag", leave_out_of_btf,
	  .help = "Leave out what an old kernel refuses.", .is_list = true },
	{ 0 },
};

static const struct d2c_option record_rows[] = {
	{ "vars", .takes = "all|percpu|none", d2c_set_choice, IN_RECORDS(variables),
	  "Which variables are described. The default is 'all'." },
	{ "symbol-rules", .takes = "auto|exact|kernel", d2c_set_choice, IN_RECORDS(rules),
	  "Which functions and variables get a record: all whose type is certain, or those that "
	  "Linux expects. The default, 'auto', is 'kernel' for a kernel or module." },
	{ "kfunc-attributes", .set = d2c_set_flag, IN_RECORDS(kfunc_attributes),
	  "Tag the arena pointers of kfuncs. Older kernels refuse such BTF." },
	{ 0 },
};

static const struct d2c_option input_rows[] = {
	{ "debug-file", .takes = "FILE", d2c_set_text, AT(debug_file),
	  "Take the DWARF from FILE. One from another build is refused." },
	{ 0 },
};

bool d2c_add_languages(const struct d2c_setting *s)
{
	return d2c_languages_add(s->field, s->value, s->err);
}

const struct d2c_option d2c_scan_rows[] = {
	{ "debug-dir", .takes = "DIR", d2c_set_text, IN_SCAN(debug_dir),
	  "Where a stripped file's DWARF is looked for, by build id or debug link. The default is "
	  "/usr/lib/debug." },
	{ "root", .takes = "DIR", d2c_set_text, IN_SCAN(root),
	  "Put DIR before the paths of debug files, as for a package's build root." },
	{ "lang", .takes = D2C_LANGUAGE_CHOICES, d2c_add_languages, IN_SCAN(only_languages),
	  .is_list = true, .noun = "a list of languages" },
	{ "lang-exclude", .takes = D2C_LANGUAGE_CHOICES, d2c_add_languages,
	  IN_SCAN(excluded_languages), "Read only, or leave out, the units in these languages.",
	  .is_list = true, .noun = "a list of languages" },
	{ "pointer-tags", .takes = "pointee|self", d2c_set_choice, IN_SCAN(pointer_tags),
	  "What a btf_type_tag annotation under a pointer applies to. The default is 'pointee', as "
	  "clang means it." },
	{ "reader", .takes = "native|libdwarf", d2c_set_choice, IN_SCAN(reader),
	  "The DWARF reader. Both give the same bytes; 'libdwarf' is far slower, and serves as a "
	  "check." },
	{ 0 },
};

static const struct d2c_option general_rows[] = {
	{ "jobs", 'j', "N", d2c_set_number, AT(threads),
	  "Use N threads. The default is one for each CPU that the process may use. The bytes "
	  "written never depend on it.",
	  .lowest = 1, .highest = D2C_MAX_THREADS, .noun = "a number" },
	{ 0 },
};

const struct d2c_option_group d2c_convert_groups[] = {
	{ "Output", format_rows,
	  .help = "Write only that format. With neither or both, both are written." },
	{ .rows = bare_file_rows,
	  .help = "Write the bare container to OUT, not into the object. '-' is standard output. "
		  "The other format is written only if it is asked for too." },
	{ .rows = output_rows },
	{ "CTF", .rows = ctf_rows },
	{ "BTF", .rows = btf_rows },
	{ .rows = record_rows, AT(records) },
	{ "Input", .rows = input_rows },
	{ .rows = d2c_scan_rows, AT(scan) },
	{ "General", .rows = general_rows },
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
