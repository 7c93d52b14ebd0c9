/* dwarf2ctf-ctfmerge takes the arguments of illumos's and the BSDs' ctfmerge. */
#include "cli/ctf_tools.h"
#include "converter/ctftools/merge.h"
#include "support/threads.h"

static const char usage[] =
	"Usage: dwarf2ctf-ctfmerge [OPTION]... -o LINKED OBJECT...\n"
	"Merge the CTF of objects and archives into the file that was linked from them,\n"
	"as the ctfmerge of illumos or a BSD does.\n";

struct arguments {
	struct d2c_ctf_arguments common;
	struct d2c_merge_request request;
	bool insist, allow_missing;
};

#define AT(field) offsetof(struct arguments, field)

static bool set_parent(const struct d2c_setting *s)
{
	struct d2c_convert_options *options = s->field;

	options->formats.requests[D2C_FORMAT_CTF].parent = s->value;
	if (options->formats.ctf.version == 3) /* FreeBSD reads both, so the parent may decide */
		options->formats.ctf.version = 0;
	return true;
}

/* The help of such a row, which is hidden, is the reason. */
static bool refuse(const struct d2c_setting *s)
{
	return d2c_fail_as(s->err, D2C_ERROR_BAD_VALUE, "%s", s->option->help);
}

static const struct d2c_option rows[] = {
	{ .letter = 'o',
	  "LINKED",
	  d2c_set_text,
	  AT(request.output),
	  "The existing ELF file that receives the CTF." },
	{ .letter = 'd',
	  "PARENT",
	  set_parent,
	  AT(common.options),
	  "Write a child, without the types that PARENT has." },
	{ .letter = 'm', .set = d2c_set_flag, AT(allow_missing), "Allow inputs without CTF." },
	{ .letter = 't',
	  .set = d2c_set_flag,
	  AT(insist),
	  "For the BSDs, insist that each C input has CTF, as illumos always does." },
	{ .letter = 's',
	  .set = d2c_set_flag,
	  AT(common.options.formats.ctf.dynsym),
	  "Index .dynsym." },
	{ .letter = 'j',
	  "N",
	  d2c_set_number,
	  AT(common.options.threads),
	  .lowest = 1,
	  .highest = D2C_MAX_THREADS },
	{ .letter = 'f',
	  .set = d2c_set_nothing,
	  .help = "Accepted and ignored: symbols that were made local always match." },
	{ .letter = 'S',
	  "N",
	  d2c_set_nothing,
	  .help = "Accepted and ignored: NetBSD's size of a work queue." },
	{ .letter = 'c',
	  .set = refuse,
	  .is_hidden = true,
	  .help = "(copying CTF) is not supported; name the source as the only input, and the "
		  "target with -o" },
	{ .letter = 'D',
	  "LABEL",
	  refuse,
	  .is_hidden = true,
	  .help = "(a parent's types up to a label) is not supported; -d alone uses them all" },
	{ .letter = 'w',
	  "FILE",
	  refuse,
	  .is_hidden = true,
	  .help = "(an additive merge) is not supported; merge all the objects again" },
	{ 0 },
};

static const struct d2c_option_group groups[] = {
	{ "Options", .rows = rows },
	{ .rows = d2c_ctf_tool_rows, AT(common) },
	{ .rows = d2c_ctf_help_rows },
	{ 0 },
};

static int merge(struct arguments *arguments)
{
	bool lenient = arguments->common.lenient;
	struct d2c_merge_request *request = &arguments->request;
	struct d2c_converter *converter;
	struct d2c_result result;
	struct d2c_error err;
	bool ok;

	request->excused.all = (lenient && !arguments->insist) || arguments->allow_missing;
	request->needs_parents_label = !lenient;
	request->skips_bitcode = lenient;
	if (!d2c_converter_new(&arguments->common.options, &converter, &err))
		return d2c_print_error(NULL, &err);
	ok = d2c_merge_files(converter, request, &result, &err);
	if (ok && !result.objects && lenient && !arguments->insist && !arguments->allow_missing)
		d2c_print_warning(request->output, "no input holds CTF, so it is left as it is");
	if (ok)
		d2c_print_ctf_result(&arguments->common, request->output, &result);
	d2c_result_free(&result);
	d2c_converter_free(converter);
	return ok ? D2C_EXIT_DONE : d2c_print_error(NULL, &err);
}

static int run(struct d2c_call *call)
{
	struct arguments arguments = { 0 };

	if (!d2c_ctf_arguments_init(&arguments.common))
		return D2C_EXIT_USAGE;
	if (!d2c_read_options(call, &arguments))
		return call->status;
	if (!arguments.request.output)
		return d2c_usage_error(NULL, "name the linked file with -o");
	if (!call->operand_count)
		return d2c_usage_error(NULL, "name the objects to merge");
	d2c_names_init(&arguments.request.excused.base_names, NULL);
	arguments.request.inputs = (const char *const *)call->operands;
	arguments.request.input_count = (size_t)call->operand_count;
	d2c_infer_flavor(&arguments.common, arguments.request.output);
	return merge(&arguments);
}

int main(int argc, char **argv)
{
	static const struct d2c_command command = { .usage = usage, groups, d2c_flavor_notes, run };

	return d2c_main((struct d2c_call){ &command, argc, .argv = argv });
}
