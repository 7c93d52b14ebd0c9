#include "inspect/verify/verify.h"
#include "cli/commands/commands.h"
#include "cli/source_options.h"
#include "inspect/text.h"

#include <bpf/libbpf.h>
#include <inttypes.h>

static const char help[] =
	"Usage: dwarf2ctf verify [OPTION]... FILE...\n"
	"Check stored CTF and BTF: that it is well formed, that libbpf and the kernel take the "
	"BTF,\n"
	"that it fits its symbol table and its parent, and that it agrees with the DWARF as "
	"libdwarf\n"
	"reads it. Exit status: 0 if all is well or there are only warnings, else 1.\n"
	"\n"
	"  -q, --quiet           print only faults\n"
	"      --ctf, --btf      check only that container, which must be there\n"
	"      --dwarf           count it as a fault if there is no DWARF to compare with\n";

struct run {
	const char *path;
	bool quiet, needs_dwarf;
	bool wanted[D2C_FORMAT_COUNT];
};

static void print_finding(void *context, enum d2c_severity severity, const char *text)
{
	const struct run *run = context;

	if (severity == D2C_FAULT)
		d2c_print_failure(run->path, "%s", text);
	else if (!run->quiet)
		d2c_print_warning(run->path, "%s", text);
}

static void print_verdict(const char *path, enum d2c_format format,
			  const struct d2c_verdict *verdict)
{
	d2c_print_text(stdout, path);
	printf(": %s ok: %" PRIu64 " type%s, %s", d2c_format_name(format), verdict->types,
	       d2c_plural(verdict->types),
	       verdict->has_dwarf ? "in agreement with the DWARF" : "no DWARF to compare with");
	if (verdict->warnings)
		printf("; %" PRIu64 " warning%s", verdict->warnings, d2c_plural(verdict->warnings));
	putchar('\n');
}

static bool verify_file(struct run *run, const struct d2c_load_options *load)
{
	struct d2c_verify_options options = { d2c_options_for(run->path, load), print_finding,
					      run };
	struct d2c_verdict verdicts[D2C_FORMAT_COUNT];
	struct d2c_error err;
	bool ok = true;

	if (!d2c_verify(run->path, &options, verdicts, &err)) {
		d2c_print_error(run->path, &err);
		return false;
	}
	for (enum d2c_format format = 0; format < D2C_FORMAT_COUNT; format++) {
		const struct d2c_verdict *verdict = &verdicts[format];
		const char *lack = NULL;

		if (!verdict->is_present)
			lack = run->wanted[format] ? "the file holds none" : NULL;
		else if (run->needs_dwarf && !verdict->has_dwarf && !verdict->faults)
			lack = "no DWARF to compare with; name it with --debug-file";
		else if (!verdict->faults && !run->quiet)
			print_verdict(run->path, format, verdict);
		if (lack)
			d2c_print_failure(run->path, "%s: %s", d2c_format_name(format), lack);
		ok &= !lack && !verdict->faults;
	}
	return ok;
}

int d2c_command_verify(int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "quiet", no_argument, NULL, 'q' },
		D2C_SOURCE_OPTIONS,
		{ 0 },
	};
	struct d2c_load_options load = { .scan.reader = D2C_READER_LIBDWARF };
	struct run run = { 0 };
	bool ok = true;
	int option;

	while ((option = d2c_next_option("verify", argc, argv, "hq", long_options)) != -1) {
		if (option == 'h')
			return d2c_print_source_help(help);
		if (option == 'q')
			run.quiet = true;
		else if (option == D2C_OPTION_DWARF)
			run.needs_dwarf = true;
		else if (option == D2C_OPTION_CTF || option == D2C_OPTION_BTF)
			run.wanted[option == D2C_OPTION_CTF ? D2C_FORMAT_CTF : D2C_FORMAT_BTF] =
				true;
		else if (!d2c_set_source_option("verify", option, optarg, &load))
			return D2C_EXIT_USAGE;
	}
	if (optind == argc)
		return d2c_usage_error("verify", "no file to verify");
	if (run.wanted[D2C_FORMAT_CTF] != run.wanted[D2C_FORMAT_BTF])
		load.source = run.wanted[D2C_FORMAT_CTF] ? D2C_SOURCE_CTF : D2C_SOURCE_BTF;
	libbpf_set_print(NULL);
	for (int i = optind; i < argc; i++) {
		run.path = argv[i];
		ok &= verify_file(&run, &load);
	}
	return ok ? D2C_EXIT_DONE : D2C_EXIT_FAILED;
}
