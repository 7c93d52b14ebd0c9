/* dwarf2ctf-ctfmerge takes the arguments of illumos's and FreeBSD's ctfmerge. */
#include "cli/ctf_tools.h"
#include "converter/ctftools/merge.h"

static const char help[] =
	"Usage: dwarf2ctf-ctfmerge [OPTION]... -o LINKED OBJECT...\n"
	"Merge the CTF of objects and archives into the file that was linked from them,\n"
	"as the ctfmerge of illumos or FreeBSD does.\n"
	"\n"
	"  -o LINKED  the existing ELF file that receives the CTF\n"
	"  -l LABEL   label the CTF\n"
	"  -L NAME    take the label from that environment variable\n"
	"  -d PARENT  write a child, without the types that PARENT has\n"
	"  -m         allow inputs without CTF\n"
	"  -t         freebsd: insist that each C input has CTF, as illumos always does\n"
	"  -g         freebsd: keep the debug sections\n"
	"  -s         index .dynsym\n"
	"  -v         say what was written, and name each loss\n"
	"  -f, -j N   accepted and ignored: symbols that were made local always match\n"
	"\n"
	"DWARF2CTF_FLAVOR=illumos writes version 2; freebsd writes version 3 and removes\n"
	"the debug sections. Unset, it is as illumos, with version 3 where 2 is too small.\n";

struct arguments {
	struct d2c_ctf_arguments common;
	struct d2c_merge_request request;
	bool insist, allow_missing;
};

static bool refuse(int option, const char *meaning, const char *advice)
{
	d2c_usage_error(NULL, "-%c (%s) is not supported; %s", option, meaning, advice);
	return false;
}

static bool take_option(struct arguments *arguments, int option)
{
	struct d2c_convert_options *options = &arguments->common.options;

	switch (option) {
	case 'c':
		return refuse(option, "copying CTF",
			      "name the source as the only input, and the target with -o");
	case 'D':
		return refuse(option, "a parent's types up to a label", "-d alone uses them all");
	case 'w':
		return refuse(option, "an additive merge", "merge all the objects again");
	case 'd':
		options->formats[D2C_FORMAT_CTF].parent = optarg;
		if (options->ctf_version == 3) /* FreeBSD reads both, so the parent may decide */
			options->ctf_version = 0;
		break;
	case 'f':
		break;
	case 'm':
		arguments->allow_missing = true;
		break;
	case 'o':
		arguments->request.output = optarg;
		break;
	case 's':
		options->dynsym = true;
		break;
	case 't':
		arguments->insist = true;
		break;
	default:
		return d2c_ctf_arguments_take(&arguments->common, option);
	}
	return true;
}

static int merge(struct arguments *arguments)
{
	bool freebsd = arguments->common.flavor == D2C_FLAVOR_FREEBSD;
	bool lenient = freebsd && !arguments->insist;
	struct d2c_merge_request *request = &arguments->request;
	struct d2c_converter *converter;
	struct d2c_result result;
	struct d2c_error err;
	bool ok;

	request->excused.all = lenient || arguments->allow_missing;
	request->needs_parents_label = !freebsd;
	if (!d2c_converter_new(&arguments->common.options, &converter, &err))
		return d2c_print_error(NULL, &err);
	ok = d2c_merge_files(converter, request, &result, &err);
	/* Once every input was allowed to lack CTF, there is merely nothing to do. */
	if (!ok && err.code == D2C_ERROR_NO_CONTAINER)
		ok = !lenient || arguments->allow_missing;
	if (ok)
		d2c_print_ctf_result(&arguments->common, request->output, &result);
	d2c_result_free(&result);
	d2c_converter_free(converter);
	return ok ? D2C_EXIT_DONE : d2c_print_error(NULL, &err);
}

static int run(int argc, char **argv)
{
	struct arguments arguments = { 0 };
	int option;

	if (!d2c_ctf_arguments_init(&arguments.common))
		return D2C_EXIT_USAGE;
	while ((option = d2c_next_ctf_option(argc, argv, "cd:D:fgj:l:L:mo:stvw:", help)) != -1) {
		if (option == D2C_OPTION_ANSWERED)
			return D2C_EXIT_DONE;
		if (!take_option(&arguments, option))
			return D2C_EXIT_USAGE;
	}
	if (!arguments.request.output)
		return d2c_usage_error(NULL, "name the linked file with -o");
	if (optind == argc)
		return d2c_usage_error(NULL, "name the objects to merge");
	d2c_names_init(&arguments.request.excused.base_names, NULL);
	arguments.request.inputs = (const char *const *)argv + optind;
	arguments.request.input_count = (size_t)(argc - optind);
	return merge(&arguments);
}

int main(int argc, char **argv)
{
	d2c_cli_start();
	return d2c_cli_finish(run(argc, argv));
}
