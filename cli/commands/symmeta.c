#include "cli/symmeta.h"

#include "abi/symmeta/edit.h"
#include "cli/commands/commands.h"
#include "support/number.h"

#include <limits.h>

static const char help[] =
	"Usage: dwarf2ctf symmeta add [-o OUT] [--table-version 1|2] FILE SYMBOL KIND VALUE\n"
	"       dwarf2ctf symmeta remove [-o OUT] FILE SYMBOL [KIND]\n"
	"       dwarf2ctf symmeta remove [-o OUT] --all FILE\n"
	"       dwarf2ctf symmeta dump [--json] FILE\n"
	"       dwarf2ctf symmeta check [--json] FILE\n"
	"       dwarf2ctf symmeta link [-v] [--json] [--printf FILE[=SPECIFIERS]]... -- CC ARG...\n"
	"\n"
	"Symbol meta-information, in .symtab_meta, tells a linker more about a symbol.\n"
	"\n"
	"  add      add an entry; SYMBOL is a name, or an index in .symtab\n"
	"  remove   remove a symbol's entry of one kind, all its entries, or the whole table\n"
	"  dump     print the table\n"
	"  check    exit 1 and name each rule that is broken\n"
	"  link     link with GNU ld or lld so that the entries take effect, and write the\n"
	"           merged table into the output; CC is gcc, clang or the linker itself\n"
	"\n"
	"KIND and VALUE:\n"
	"  SMT_RETAIN 1            keep the symbol under --gc-sections\n"
	"  SMT_LOCATION ADDRESS    put it at that address\n"
	"  SMT_NOINIT 1            leave it out of start-up initialisation\n"
	"  SMT_PRINTF_FMT FORMAT   the function prints with the specifiers of that format\n"
	"  0xc0 to 0xff NUMBER     for a processor (to 0xdf) or a vendor\n"
	"\n"
	"Options:\n"
	"  -o, --output OUT        write a changed copy, and leave FILE as it is\n"
	"  --table-version 1|2     2, the default for a new table, holds a hash of .symtab\n"
	"  --printf FILE[=SPECS]   offer an object or archive with a printf that supports\n"
	"                          SPECS, such as %d%s, or all; the smallest that will do is "
	"linked\n"
	"  --linker                CC is a linker, though not called ld, ld.* or *-ld\n"
	"  --drop-pie              with a linker, drop its -pie if a symbol has an address\n"
	"  -v, --verbose           say what the link did\n";

static int run_add(const struct d2c_invocation *call)
{
	const char *version = d2c_option_value(call, "table-version"), *value = call->operands[3];
	struct d2c_meta_edit edit = { call->operands[0], d2c_option_value(call, "output"),
				      .symbol = call->operands[1] };
	struct d2c_error err;

	if (version && !d2c_parse_number("symmeta", "--table-version", version, 1,
					 D2C_META_NEWEST_VERSION, &edit.version))
		return D2C_EXIT_USAGE;
	if (!d2c_meta_parse_kind(call->operands[2], &edit.kind, &err))
		return d2c_usage_error("symmeta", "%s", err.text);
	if (edit.kind == D2C_SMT_PRINTF_FMT)
		edit.format = value;
	else if (!d2c_is_number(value, UINT64_MAX, &edit.value))
		return d2c_usage_error("symmeta",
				       "VALUE is a number, such as 1 or 0x1000, not '%s'", value);
	return d2c_meta_add_to_file(&edit, &err) ? D2C_EXIT_DONE : d2c_print_error(edit.path, &err);
}

static int run_remove(const struct d2c_invocation *call)
{
	struct d2c_meta_edit edit = { call->operands[0], d2c_option_value(call, "output"),
				      .symbol = call->operands[1] };
	struct d2c_error err;

	if (!edit.symbol == !d2c_option_value(call, "all"))
		return d2c_usage_error("symmeta", "symmeta remove takes either a SYMBOL or --all");
	if (call->operand_count == 3 && !d2c_meta_parse_kind(call->operands[2], &edit.kind, &err))
		return d2c_usage_error("symmeta", "%s", err.text);
	return d2c_meta_remove_from_file(&edit, &err) ? D2C_EXIT_DONE
						      : d2c_print_error(edit.path, &err);
}

int d2c_command_symmeta(int argc, char **argv)
{
	static const struct d2c_subcommand subcommands[] = {
		{ "add", run_add, "FILE SYMBOL KIND VALUE", 4, 4, "output|table-version" },
		{ "remove", run_remove, "FILE SYMBOL [KIND], or --all FILE", 1, 3, "output|all" },
		{ "dump", d2c_symmeta_run_dump, "one FILE", 1, 1, "json" },
		{ "check", d2c_symmeta_run_check, "one FILE", 1, 1, "json" },
		{ "link", d2c_symmeta_run_link, "a command: -- CC ARG...", 1, INT_MAX,
		  "json|verbose|printf|linker|drop-pie" },
		{ 0 },
	};
	static const struct d2c_command_group group = {
		.name = "symmeta",
		.help = help,
		.subcommands = subcommands,
		.options = {
			{ .name = "all" },
			{ .name = "drop-pie" },
			{ .name = "json" },
			{ .name = "linker" },
			{ .name = "output", .has_value = true, .letter = 'o' },
			{ .name = "printf", .has_value = true },
			{ .name = "table-version", .has_value = true },
			{ .name = "verbose", .letter = 'v' },
		},
	};

	return d2c_run_subcommand(&group, argc, argv);
}
