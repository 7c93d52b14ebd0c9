#include "cli/labels.h"

#include "abi/labels/layout.h"
#include "abi/labels/provider.h"
#include "cli/commands/commands.h"
#include "cli/report.h"

#include <inttypes.h>

static const char help[] =
	"Usage: dwarf2ctf labels check [--json] FILE\n"
	"       dwarf2ctf labels read [--json] PID\n"
	"\n"
	"Custom labels are keys and values that a thread shows to a profiler.\n"
	"\n"
	"  check   check an executable or library against version 0 of the ABI, and print\n"
	"          where a profiler finds its labels; exits 1 if a rule is broken\n"
	"  read    print each thread's labels, stopping one thread at a time for a moment\n";

static void print_provider(const struct d2c_labels_provider *provider,
			   const struct d2c_labels_sources *sources)
{
	printf("form: %s\n", provider->is_library ? "library" : "executable");
	if (provider->has_version)
		printf("ABI version: %" PRIu32 "\n", provider->version);
	if (provider->access == D2C_LABELS_STATIC_TLS)
		printf("offset from the thread pointer: %" PRId64 "\n", provider->thread_offset);
	if (provider->access == D2C_LABELS_TLSDESC)
		printf("TLSDESC GOT slot: %#" PRIx64 "\n", provider->descriptor);
	if (!provider->has_data)
		return;
	fputs(sources->count ? "layout checked against:"
			     : "layout not checked: no DWARF, CTF or BTF describes it",
	      stdout);
	for (size_t i = 0; i < sources->count; i++)
		printf(" %s", sources->names[i]);
	putchar('\n');
}

static void write_provider(struct d2c_json *json, const struct d2c_labels_provider *provider,
			   const struct d2c_labels_sources *sources)
{
	d2c_json_string(json, "form", provider->is_library ? "library" : "executable");
	if (provider->has_version)
		d2c_json_uint(json, "abi_version", provider->version);
	if (provider->access == D2C_LABELS_STATIC_TLS)
		d2c_json_int(json, "thread_pointer_offset", provider->thread_offset);
	if (provider->access == D2C_LABELS_TLSDESC)
		d2c_json_uint(json, "tlsdesc_got_slot", provider->descriptor);
	d2c_json_open_array(json, "layout_checked_against");
	for (size_t i = 0; i < sources->count; i++)
		d2c_json_string(json, NULL, sources->names[i]);
	d2c_json_close_array(json);
}

static int run_check(const struct d2c_invocation *call)
{
	const char *path = call->operands[0];
	struct d2c_labels_sources sources = { 0 };
	struct d2c_findings findings = { 0 };
	struct d2c_labels_provider provider;
	struct d2c_object *object;
	struct d2c_error err;
	int status;

	if (d2c_object_open(path, &object, &err) &&
	    d2c_labels_examine(object, &provider, &findings, &err) &&
	    d2c_labels_check_name(path, &provider, &findings, &err) &&
	    (!provider.has_data || d2c_labels_check_layout(path, &sources, &findings, &err))) {
		d2c_begin_report(call->json, path);
		if (call->json)
			write_provider(call->json, &provider, &sources);
		else
			print_provider(&provider, &sources);
		status = d2c_end_check(call->json, path, &findings);
	} else {
		status = d2c_print_error(path, &err);
	}
	d2c_findings_free(&findings);
	d2c_object_close(object);
	return status;
}

int d2c_command_labels(int argc, char **argv)
{
	static const struct d2c_subcommand subcommands[] = {
		{ "check", run_check, "one FILE", 1, 1, "json" },
		{ "read", d2c_labels_run_read, "one PID", 1, 1, "json" },
		{ 0 },
	};
	static const struct d2c_command_group group = {
		.name = "labels",
		.help = help,
		.subcommands = subcommands,
		.options = {
			{ .name = "json" },
		},
	};

	return d2c_run_subcommand(&group, argc, argv);
}
