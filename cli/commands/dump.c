/* dwarf2ctf dump: prints a file's type records. */
#include "inspect/dump/dump.h"
#include "cli/commands/commands.h"
#include "cli/source_options.h"

#include <string.h>
#include <unistd.h>

static const char usage[] =
	"Usage: dwarf2ctf dump [OPTION]... FILE [TYPE]...\n"
	"Print a file's type records: all, or those whose names match a TYPE.\n";

struct arguments {
	struct d2c_source_arguments source;
	struct d2c_dump_options dump;
};

#define AT(field) offsetof(struct arguments, field)

static bool set_pretty(const struct d2c_setting *s)
{
	struct d2c_dump_options *dump = s->field;

	dump->pretty = true;
	dump->format = D2C_DUMP_JSON;
	return true;
}

static const struct d2c_option rows[] = {
	{ "format", 'f', "raw|json|c", d2c_set_choice, AT(dump.format),
	  .help = "The default, 'raw', prints BTF and DWARF as bpftool prints BTF, and CTF as "
		  "ctfdump does. 'json' has the shape of 'bpftool -j'. 'c' is a header that "
		  "compiles to the same layouts, in which a TYPE comes with all that it needs." },
	{ "pretty", 'p', .set = set_pretty, AT(dump), "Print indented JSON." },
	{ 0 },
};

static const struct d2c_option_group groups[] = {
	{ "Options", .rows = rows },
	{ .groups = d2c_source_groups, .offset = AT(source) },
	{ .groups = d2c_load_groups, .offset = AT(source) },
	{ 0 },
};

static bool has_words_of_bpftool(const struct d2c_call *call)
{
	for (int i = 0; i + 1 < call->operand_count; i++)
		if (strcmp(call->operands[i], i ? "format" : "file") == 0)
			return true;
	return false;
}

static int run(struct d2c_call *call)
{
	struct arguments arguments = { .dump.on_terminal = isatty(STDOUT_FILENO) };
	struct d2c_dump_options *dump = &arguments.dump;
	struct d2c_error err;

	if (!d2c_read_options(call, &arguments))
		return call->status;
	if (!call->operand_count)
		return d2c_usage_error("dump", "no file to dump");

	const char *path = call->operands[0];

	dump->load = arguments.source.load;
	dump->patterns = call->operands + 1;
	dump->pattern_count = (size_t)call->operand_count - 1;
	if (d2c_dump(path, dump, stdout, &err))
		return D2C_EXIT_DONE;
	if (has_words_of_bpftool(call))
		return d2c_print_failure(
			path, "%s; for bpftool's 'file FILE format c', type 'dump --format c FILE'",
			err.text);
	return d2c_print_error(path, &err);
}

const struct d2c_command d2c_dump_command = {
	"dump", "print the type records: raw, as JSON or as a C header", usage, groups, .run = run
};
