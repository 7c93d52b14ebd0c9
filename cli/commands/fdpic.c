#include "cli/fdpic.h"

#include "abi/fdpic/check.h"
#include "cli/commands/commands.h"
#include "cli/report.h"

#include <limits.h>

static const char help[] =
	"Usage: dwarf2ctf fdpic show [OPTION]... FILE\n"
	"       dwarf2ctf fdpic check [--json] FILE\n"
	"       dwarf2ctf fdpic resolve [OPTION]... FILE [ADDRESS]...\n"
	"\n"
	"In ARM FDPIC, segments move apart, and a function pointer points to a descriptor.\n"
	"\n"
	"  show      print the marks, segments, GOT, rofixups, relocations and descriptors\n"
	"  check     exit 1 and name each rule that is broken\n"
	"  resolve   give the symbol and type at each run-time address, or the function behind\n"
	"            a descriptor; without an address, list the modules\n"
	"\n"
	"Options:\n"
	"  --json                   report as JSON\n"
	"  --library FILE           the file of another module; may be repeated\n"
	"  --sysroot DIR            where the other modules' files are\n"
	"For resolve:\n"
	"  --core FILE              the process's memory and registers\n"
	"  --memory ADDRESS=FILE    a raw dump of memory from that address; may be repeated\n"
	"  --segments ADDRESS,...   where each loaded segment of FILE lies\n"
	"  --load-map ADDRESS       where its load map is: r7 at start-up (default: search)\n"
	"  --load-map-file FILE     that struct, as a file\n"
	"  --r9 ADDRESS             any module's GOT, which leads to the other modules\n"
	"  --r-debug ADDRESS        the loader's r_debug, which does too\n"
	"  -f, --function           every ADDRESS is a function pointer, whatever it looks like\n";

bool d2c_fdpic_parse_search(const struct d2c_invocation *call, struct d2c_module_search *search,
			    struct d2c_error *err)
{
	*search = (struct d2c_module_search){ .sysroot = d2c_option_value(call, "sysroot") };
	for (size_t i = 0; i < call->options.count; i++) {
		const char *path = call->options.at[i].value;
		struct d2c_fdpic_module *library;

		if (!d2c_is_option(&call->options.at[i], "library"))
			continue;
		/* The search passes over what it cannot use, but a file that is named must do. */
		if (!d2c_fdpic_open(path, &library, err))
			return d2c_fail_within(err, "--library %s", path);
		d2c_fdpic_close(library);
		if (!D2C_PUSH(&search->libraries, path))
			return d2c_fail_memory(err);
	}
	return true;
}

static int run_check(const struct d2c_invocation *call)
{
	const char *path = call->operands[0];
	struct d2c_findings findings = { 0 };
	struct d2c_error err;
	int status;

	if (d2c_fdpic_check(path, &findings, &err)) {
		d2c_begin_report(call->json, path);
		status = d2c_end_check(call->json, path, &findings);
	} else {
		status = d2c_print_error(path, &err);
	}
	d2c_findings_free(&findings);
	return status;
}

int d2c_command_fdpic(int argc, char **argv)
{
	static const struct d2c_subcommand subcommands[] = {
		{ "show", d2c_fdpic_run_show, "one FILE", 1, 1, "json|library|sysroot" },
		{ "check", run_check, "one FILE", 1, 1, "json" },
		{ "resolve", d2c_fdpic_run_resolve, "FILE [ADDRESS]...", 1, INT_MAX,
		  "json|library|sysroot|core|memory|segments|load-map|load-map-file|r9|r-debug|"
		  "function" },
		{ 0 },
	};
	static const struct d2c_command_group group = {
		.name = "fdpic",
		.help = help,
		.subcommands = subcommands,
		.options = {
			{ .name = "core", .has_value = true },
			{ .name = "function", .letter = 'f' },
			{ .name = "json" },
			{ .name = "library", .has_value = true },
			{ .name = "load-map", .has_value = true },
			{ .name = "load-map-file", .has_value = true },
			{ .name = "memory", .has_value = true },
			{ .name = "r-debug", .has_value = true },
			{ .name = "r9", .has_value = true },
			{ .name = "segments", .has_value = true },
			{ .name = "sysroot", .has_value = true },
		},
	};

	return d2c_run_subcommand(&group, argc, argv);
}
