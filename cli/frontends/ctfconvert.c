/* dwarf2ctf-ctfconvert takes the arguments of illumos's and the BSDs' ctfconvert. */
#include "converter/ctftools/ctfconvert.h"
#include "cli/ctf_tools.h"
#include "support/threads.h"

#include <limits.h>

static const char usage[] =
	"Usage: dwarf2ctf-ctfconvert [OPTION]... FILE\n"
	"Write CTF from the DWARF of FILE, as the ctfconvert of illumos or a BSD does.\n";

struct arguments {
	struct d2c_ctf_arguments common;
	struct d2c_ctfconvert_rules rules;
	unsigned batch_size; /* ignored */
};

#define AT(field) offsetof(struct arguments, field)

static bool skip_foreign(const struct d2c_setting *s)
{
	struct d2c_ctfconvert_rules *rules = s->field;

	if (rules->foreign != D2C_FOREIGN_CONVERTED)
		rules->foreign = D2C_FOREIGN_SKIPPED;
	return true;
}

static bool read_excused(const struct d2c_setting *s)
{
	return d2c_read_excused_sources(s->field, s->value, s->err) ||
	       d2c_end_call(s, d2c_print_error(s->value, s->err));
}

static bool truncate_or_use_dynsym(const struct d2c_setting *s)
{
	struct arguments *arguments = s->options;
	bool bsd = d2c_is_bsd(arguments->common.flavor);

	arguments->common.options.formats.ctf.dynsym = bsd;
	arguments->rules.truncate_enums = !bsd;
	return true;
}

static const struct d2c_option rows[] = {
	{ .letter = 'o',
	  "OUT",
	  d2c_set_text,
	  AT(common.options.output),
	  "Write a changed copy, and leave FILE alone." },
	{ .letter = 'i', .set = skip_foreign, AT(rules), "Skip a file that has no C source." },
	{ .letter = 'f',
	  .set = d2c_set_constant,
	  AT(rules.foreign),
	  "Convert a file that has no C source.",
	  .constant = D2C_FOREIGN_CONVERTED },
	{ .letter = 'm',
	  .set = d2c_set_flag,
	  AT(rules.excused.all),
	  "Allow C sources without DWARF." },
	{ .letter = 'M',
	  "LIST",
	  read_excused,
	  AT(rules.excused),
	  "Allow that for the base names in the file LIST, one a line." },
	{ .letter = 's',
	  .set = truncate_or_use_dynsym,
	  .help = "For illumos, cut enums to 1023 enumerators. For the BSDs, index .dynsym." },
	{ .letter = 'X',
	  .set = d2c_set_flag,
	  AT(rules.fix_struct_cpu),
	  "Add the member cpu_m to the illumos kernel's 'struct cpu'." },
	{ .letter = 'j',
	  "N",
	  d2c_set_number,
	  AT(common.options.threads),
	  "Use N threads.",
	  .lowest = 1,
	  .highest = D2C_MAX_THREADS },
	{ .letter = 'k', .set = d2c_set_nothing },
	{ .letter = 'b',
	  "N",
	  d2c_set_number,
	  AT(batch_size),
	  "Accepted and ignored: a failure never deletes FILE.",
	  .lowest = 1,
	  .highest = UINT_MAX },
	{ 0 },
};

static const struct d2c_option_group groups[] = {
	{ "Options", .rows = rows },
	{ .rows = d2c_ctf_tool_rows, AT(common) },
	{ .rows = d2c_ctf_help_rows },
	{ 0 },
};

static int convert(const struct d2c_call *call, struct arguments *arguments)
{
	const char *path = call->operands[0];
	struct d2c_result result;
	const char *warning;
	struct d2c_error err;

	if (call->operand_count != 1)
		return d2c_usage_error(NULL, "name one file to convert");
	/* A build would get a note for most of its objects. */
	arguments->common.options.accounting = D2C_NO_ACCOUNTING;
	d2c_infer_flavor(&arguments->common, path);
	arguments->rules.lenient = arguments->common.lenient;

	bool ok = d2c_ctfconvert(&arguments->common.options, &arguments->rules, path, &result,
				 &warning, &err);

	if (ok && warning)
		d2c_print_warning(path, "%s", warning);
	if (ok)
		d2c_print_ctf_result(&arguments->common, path, &result);
	d2c_result_free(&result);
	return ok ? D2C_EXIT_DONE : d2c_print_error(path, &err);
}

static int run(struct d2c_call *call)
{
	struct arguments arguments = { 0 };
	int status;

	if (!d2c_ctf_arguments_init(&arguments.common))
		return D2C_EXIT_USAGE;
	d2c_names_init(&arguments.rules.excused.base_names, NULL);
	status = d2c_read_options(call, &arguments) ? convert(call, &arguments) : call->status;
	d2c_names_free(&arguments.rules.excused.base_names);
	return status;
}

int main(int argc, char **argv)
{
	static const struct d2c_command command = { .usage = usage, groups, d2c_flavor_notes, run };

	return d2c_main((struct d2c_call){ &command, argc, .argv = argv });
}
