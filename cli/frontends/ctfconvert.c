/* dwarf2ctf-ctfconvert takes the arguments of illumos's and FreeBSD's ctfconvert. */
#include "converter/ctftools/ctfconvert.h"
#include "cli/ctf_tools.h"

#include <limits.h>

static const char help[] =
	"Usage: dwarf2ctf-ctfconvert [OPTION]... FILE\n"
	"Write CTF from the DWARF of FILE, as the ctfconvert of illumos or FreeBSD does.\n"
	"\n"
	"  -l LABEL   label the CTF\n"
	"  -L NAME    take the label from that environment variable\n"
	"  -o OUT     write a changed copy, rather than changing FILE\n"
	"  -i         skip a file that has no C source\n"
	"  -f         convert a file that has no C source\n"
	"  -m         allow C sources without DWARF\n"
	"  -M LIST    allow that for the base names in LIST, one a line\n"
	"  -s         illumos: cut enums to 1023 enumerators; freebsd: index .dynsym\n"
	"  -g         freebsd: keep the debug sections\n"
	"  -X         add cpu_m to the illumos kernel's struct cpu\n"
	"  -j N       use N threads\n"
	"  -v         say what was written, and name each loss\n"
	"  -k, -b N   accepted and ignored: a failure never deletes FILE\n"
	"\n"
	"DWARF2CTF_FLAVOR=illumos writes version 2; freebsd writes version 3 and removes\n"
	"the debug sections. Unset, it is as illumos, with version 3 where 2 is too small.\n";

static bool take_option(struct d2c_ctf_arguments *arguments, struct d2c_ctfconvert_rules *rules,
			int option)
{
	unsigned ignored;

	switch (option) {
	case 'b':
		return d2c_parse_number(NULL, "-b", optarg, 1, UINT_MAX, &ignored);
	case 'f':
		rules->foreign = D2C_FOREIGN_CONVERTED;
		break;
	case 'i':
		if (rules->foreign != D2C_FOREIGN_CONVERTED)
			rules->foreign = D2C_FOREIGN_SKIPPED;
		break;
	case 'k':
		break;
	case 'm':
		rules->excused.all = true;
		break;
	case 'o':
		arguments->options.output = optarg;
		break;
	case 's':
		arguments->options.dynsym = arguments->flavor == D2C_FLAVOR_FREEBSD;
		rules->truncate_enums = !arguments->options.dynsym;
		break;
	case 'X':
		rules->fix_struct_cpu = true;
		break;
	default:
		return d2c_ctf_arguments_take(arguments, option);
	}
	return true;
}

static int run(int argc, char **argv, struct d2c_ctfconvert_rules *rules)
{
	struct d2c_ctf_arguments arguments;
	struct d2c_result result;
	struct d2c_error err;
	int option;

	if (!d2c_ctf_arguments_init(&arguments))
		return D2C_EXIT_USAGE;
	/* A FreeBSD build hands over every object, those of assembly too. */
	if (arguments.flavor == D2C_FLAVOR_FREEBSD)
		rules->foreign = D2C_FOREIGN_CONVERTED_IF_ABLE;
	else
		rules->check_each_source = true;
	while ((option = d2c_next_ctf_option(argc, argv, "b:fgij:kl:L:mM:o:svX", help)) != -1) {
		if (option == D2C_OPTION_ANSWERED)
			return D2C_EXIT_DONE;
		if (option == 'M' && !d2c_read_excused_sources(&rules->excused, optarg, &err))
			return d2c_print_error(optarg, &err);
		if (option != 'M' && !take_option(&arguments, rules, option))
			return D2C_EXIT_USAGE;
	}
	if (argc - optind != 1)
		return d2c_usage_error(NULL, "name one file to convert");

	bool ok = d2c_ctfconvert(&arguments.options, rules, argv[optind], &result, &err);

	if (ok)
		d2c_print_ctf_result(&arguments, argv[optind], &result);
	d2c_result_free(&result);
	return ok ? D2C_EXIT_DONE : d2c_print_error(argv[optind], &err);
}

int main(int argc, char **argv)
{
	struct d2c_ctfconvert_rules rules = { 0 };
	int status;

	d2c_cli_start();
	d2c_names_init(&rules.excused.base_names, NULL);
	status = run(argc, argv, &rules);
	d2c_names_free(&rules.excused.base_names);
	return d2c_cli_finish(status);
}
