/* dwarf2ctf symmeta: prints, checks, links and edits symbol meta-information. */
#include "abi/symmeta/driver.h"
#include "abi/symmeta/edit.h"
#include "abi/symmeta/link.h"
#include "abi/symmeta/link/copy_table.h"
#include "abi/symmeta/rules.h"
#include "cli/commands/commands.h"
#include "cli/report.h"
#include "inspect/text.h"
#include "object/write/file.h"
#include "support/number.h"
#include "support/os.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
	"Usage: dwarf2ctf symmeta add [-o OUT] [--table-version 1|2] FILE SYMBOL KIND VALUE\n"
	"       dwarf2ctf symmeta remove [-o OUT] FILE SYMBOL [KIND]\n"
	"       dwarf2ctf symmeta remove [-o OUT] --all FILE\n"
	"       dwarf2ctf symmeta repair [-o OUT] FILE\n"
	"       dwarf2ctf symmeta dump [--json] FILE\n"
	"       dwarf2ctf symmeta check [--json] FILE\n"
	"       dwarf2ctf symmeta link [OPTION]... -- CC ARG...\n"
	"\n"
	"Symbol meta-information, in .symtab_meta, tells a linker more about a symbol.\n"
	"\n"
	"  add      add an entry; SYMBOL is a name, or an index in .symtab\n"
	"  remove   remove a symbol's entry of one kind, all its entries, or the whole table\n"
	"  repair   make the table right again after strip or objcopy\n"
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
	"  0xc0 to 0xff NUMBER     for a processor (to 0xdf) or a vendor\n";

struct arguments {
	const char *output, *table_version;
	D2C_ARRAY(char *) printfs;
	bool all, is_linker, drop_pie, copy_table, find_printf, verbose;
};

#define AT(field) offsetof(struct arguments, field)

static bool add_printf(const struct d2c_setting *s)
{
	struct arguments *arguments = s->options;

	return D2C_PUSH(&arguments->printfs, (char *)s->value) || d2c_fail_memory(s->err);
}

static const struct d2c_option rows[] = {
	{ "output", 'o', "OUT", d2c_set_text, AT(output),
	  .help = "Write a changed copy, and leave FILE alone." },
	{ "table-version", .takes = "1|2", d2c_set_text, AT(table_version),
	  "Version 2, the default for a new table, holds a hash of .symtab." },
	{ "all", .set = d2c_set_flag, AT(all), "Remove the whole table." },
	{ "printf", .takes = "FILE[=SPECIFIERS]", add_printf,
	  .help = "Offer an object or archive with a printf that supports SPECIFIERS, such as "
		  "'%d%s', or all. The smallest that will do is linked." },
	{ "find-printf", .set = d2c_set_flag, AT(find_printf),
	  "Give SMT_PRINTF_FMT entries to the functions that call a printf, from the strings that "
	  "they refer to.",
	  .release = 1 },
	{ "copy-table", .set = d2c_set_flag, AT(copy_table),
	  "Store the values of placed variables in ROM, and copy them at start-up.", .release = 1 },
	{ "linker", .set = d2c_set_flag, AT(is_linker),
	  "CC is a linker, though it is not called 'ld', 'ld.*' or '*-ld'." },
	{ "drop-pie", .set = d2c_set_flag, AT(drop_pie),
	  "With a linker, drop its -pie if a symbol has an address." },
	{ "verbose", 'v', .set = d2c_set_flag, AT(verbose), "Say what the link did." },
	{ 0 },
};

static const struct d2c_option_group groups[] = {
	{ "Options", .rows = rows },
	{ .rows = d2c_subcommand_rows },
	{ 0 },
};

static bool is_forward(const struct d2c_meta_entry *entry)
{
	return entry->kind == D2C_TI_FORWARD && entry->text;
}

static const char *kind_of(const struct d2c_meta_entry *entry, char room[static 16])
{
	return is_forward(entry) ? "TI_FORWARD" : d2c_meta_kind_name(entry->kind, room);
}

static void print_table(const struct d2c_meta_table *table)
{
	if (table->object->member) {
		d2c_print_text(stdout, table->object->member);
		puts(":");
	}
	puts("SYMBOL META-INFORMATION TABLE:\n"
	     "Idx  Kind            Value               Sym idx  Name");
	for (size_t i = 0; i < table->entries.count; i++) {
		const struct d2c_meta_entry *entry = &table->entries.at[i];
		char index[24], room[16];

		snprintf(index, sizeof(index), "%zu:", i);
		printf("%-4s %-15s 0x%-17" PRIx64 " %-8" PRIu32 " ", index, kind_of(entry, room),
		       entry->value, entry->symbol);
		d2c_print_text(stdout, d2c_symtab_get(&table->symbols, entry->symbol).name);
		if (entry->text) {
			fputs("  \"", stdout);
			d2c_print_text(stdout, entry->text);
			putchar('"');
		}
		putchar('\n');
	}
}

static void write_table(struct d2c_json *json, const struct d2c_meta_table *table)
{
	static const char *const forms[] = { "proposal", "msp430", "ti" };

	d2c_json_open_object(json, NULL);
	d2c_json_string(json, "member", table->object->member);
	d2c_json_string(json, "form", forms[table->form]);
	if (table->version)
		d2c_json_uint(json, "version", table->version);
	else
		d2c_json_null(json, "version");
	d2c_json_open_array(json, "entries");
	for (size_t i = 0; i < table->entries.count; i++) {
		const struct d2c_meta_entry *entry = &table->entries.at[i];
		char room[16];

		d2c_json_open_object(json, NULL);
		d2c_json_string(json, "kind", kind_of(entry, room));
		d2c_json_uint(json, "value", entry->value);
		if (entry->text)
			d2c_json_string(json, is_forward(entry) ? "function" : "specifiers",
					entry->text);
		d2c_json_uint(json, "symbol_index", entry->symbol);
		d2c_json_string(json, "symbol",
				d2c_symtab_get(&table->symbols, entry->symbol).name);
		d2c_json_close_object(json);
	}
	d2c_json_close_array(json);
	d2c_json_close_object(json);
}

/* Reads each table of the file, and either dumps it or checks its entries. */
static bool visit_tables(const struct d2c_file *file, struct d2c_json *json, bool dump,
			 size_t *count, struct d2c_findings *findings, struct d2c_error *err)
{
	bool ok = true;

	for (size_t i = 0; ok && i < d2c_file_image_count(file); i++) {
		const struct d2c_object *object = d2c_file_image(file, i);
		struct d2c_meta_table table;

		if (!d2c_meta_is_present(object))
			continue;
		++*count;
		findings->place = object->member;
		ok = d2c_meta_read(object, &table, findings, err);
		if (ok && !dump)
			d2c_meta_check(&table, findings);
		else if (ok && json)
			write_table(json, &table);
		else if (ok)
			print_table(&table);
		d2c_meta_free(&table);
	}
	return ok && d2c_findings_ok(findings, err);
}

static int dump_file(const struct d2c_file *file, const char *path, struct d2c_json *json,
		     struct d2c_findings *findings)
{
	struct d2c_error err;
	size_t count = 0;
	bool ok;

	d2c_begin_report(json, path);
	if (json)
		d2c_json_open_array(json, "tables");
	ok = visit_tables(file, json, true, &count, findings, &err);
	if (json) {
		d2c_json_close_array(json);
		d2c_json_close_object(json);
	} else if (ok && !count) {
		d2c_print_note(path, "it has no symbol meta-information");
	}
	return ok && d2c_findings_none(findings, &err) ? D2C_EXIT_DONE
						       : d2c_print_error(path, &err);
}

static int check_file(const struct d2c_file *file, const char *path, struct d2c_json *json,
		      struct d2c_findings *findings)
{
	struct d2c_error err;
	size_t count = 0;

	if (!visit_tables(file, json, false, &count, findings, &err))
		return d2c_print_error(path, &err);
	d2c_begin_report(json, path);
	if (json)
		d2c_json_uint(json, "tables", count);
	else if (!count)
		d2c_print_note(path, "it has no symbol meta-information");
	return d2c_end_check(json, path, findings);
}

static int report(const struct d2c_call *call, bool dump)
{
	struct d2c_file_options options = { .read_only = true };
	const char *path = call->operands[0];
	struct d2c_findings findings = { 0 };
	struct d2c_file *file;
	struct d2c_error err;
	int status;

	if (!d2c_file_open(path, &options, &file, &err))
		return d2c_print_error(path, &err);
	status = (dump ? dump_file : check_file)(file, path, call->json, &findings);
	d2c_findings_free(&findings);
	d2c_file_close(file);
	return status;
}

static int run_dump(const struct d2c_call *call)
{
	return report(call, true);
}

static int run_check(const struct d2c_call *call)
{
	return report(call, false);
}

static void report_link(const struct d2c_call *call, const struct d2c_link_options *options,
			const struct d2c_link_result *result)
{
	const struct arguments *arguments = call->arguments;
	const char *variant =
		options->variant_count ? options->variants[result->variant].path : NULL;
	struct d2c_json *json = call->json;

	if (json) {
		d2c_json_open_object(json, NULL);
		d2c_json_uint(json, "entries", result->entries);
		d2c_json_uint(json, "stripped_entries", result->stripped_entries);
		d2c_json_bool(json, "dropped_pie", result->dropped_pie);
		d2c_json_string(json, "printf_variant", variant);
		d2c_json_string(json, "printf_specifiers", variant ? result->specifiers : NULL);
		d2c_json_close_object(json);
	}
	for (size_t i = 0; i < result->warnings.list.count; i++)
		d2c_print_warning(NULL, "%s", result->warnings.list.at[i].text);
	if (!arguments->verbose)
		return;
	if (result->dropped_pie)
		d2c_print_note(NULL, "linked without -pie, since a symbol has a fixed address");
	if (variant)
		d2c_print_note(NULL, "linked %s for the specifiers \"%s\"", variant,
			       result->specifiers);
	d2c_print_note(NULL, "entries in the output: %zu; stripped with their symbols: %zu",
		       result->entries, result->stripped_entries);
}

/* A list of specifiers has no '=', but a path may. */
static struct d2c_printf_variant parse_variant(char *text)
{
	char *equals = strrchr(text, '=');

	if (!equals || (equals[1] && equals[1] != '%'))
		return (struct d2c_printf_variant){ text, NULL };
	*equals = '\0';
	return (struct d2c_printf_variant){ text, equals + 1 };
}

static bool run_linker(const struct d2c_call *call, struct d2c_error *err)
{
	const struct arguments *arguments = call->arguments;
	struct d2c_printf_variant *variants =
		calloc(arguments->printfs.count + 1, sizeof(*variants));
	struct d2c_link_options options = { variants, .may_drop_pie = arguments->drop_pie,
					    .copy_table = arguments->copy_table,
					    .find_printf = arguments->find_printf };
	struct d2c_link_result result;
	bool ok;

	if (!variants)
		return d2c_fail_memory(err);
	for (size_t i = 0; i < arguments->printfs.count; i++)
		variants[options.variant_count++] = parse_variant(arguments->printfs.at[i]);
	ok = d2c_meta_link(call->operands, &options, &result, err);
	if (ok)
		report_link(call, &options, &result);
	d2c_findings_free(&result.warnings);
	free(variants);
	return ok;
}

/* The driver's linker is this program again, with the same options. */
static bool run_driver(const struct d2c_call *call, struct d2c_error *err)
{
	const struct arguments *arguments = call->arguments;
	struct d2c_words self = { 0 };
	char program[PATH_MAX];
	bool ok;

	if (!d2c_os_own_path(program))
		return d2c_fail_errno(err, "cannot find this program's own file");
	d2c_words_add(&self, program);
	d2c_words_add(&self, "symmeta");
	d2c_words_add(&self, "link");
	d2c_words_add(&self, "--linker");
	if (call->json)
		d2c_words_add(&self, "--json");
	if (arguments->verbose)
		d2c_words_add(&self, "-v");
	if (arguments->copy_table)
		d2c_words_add(&self, "--copy-table");
	if (arguments->find_printf)
		d2c_words_add(&self, "--find-printf");
	for (size_t i = 0; i < arguments->printfs.count; i++) {
		d2c_words_add(&self, "--printf");
		d2c_words_add(&self, arguments->printfs.at[i]);
	}
	ok = d2c_run_driver(call->operands, &self, "--drop-pie",
			    arguments->copy_table ? d2c_copy_table_walker : NULL, err);
	d2c_words_free(&self);
	return ok;
}

static int run_link(const struct d2c_call *call)
{
	const struct arguments *arguments = call->arguments;
	bool is_linker = arguments->is_linker || d2c_is_linker_name(call->operands[0]);
	struct d2c_error err;

	return (is_linker ? run_linker : run_driver)(call, &err) ? D2C_EXIT_DONE
								 : d2c_print_error(NULL, &err);
}

static int run_add(const struct d2c_call *call)
{
	const struct arguments *arguments = call->arguments;
	const char *version = arguments->table_version, *value = call->operands[3];
	struct d2c_meta_edit edit = { call->operands[0], arguments->output,
				      .symbol = call->operands[1] };
	struct d2c_error err;

	if (version && !d2c_parse_decimal(version, 1, D2C_META_NEWEST_VERSION, &edit.version, &err))
		return d2c_value_error("symmeta", "--table-version", &err);
	if (!d2c_meta_parse_kind(call->operands[2], &edit.kind, &err))
		return d2c_usage_error("symmeta", "%s", err.text);
	if (edit.kind == D2C_SMT_PRINTF_FMT)
		edit.format = value;
	else if (!d2c_is_number(value, UINT64_MAX, &edit.value))
		return d2c_usage_error("symmeta",
				       "VALUE is a number, such as 1 or 0x1000, not '%s'", value);
	return d2c_meta_add_to_file(&edit, &err) ? D2C_EXIT_DONE : d2c_print_error(edit.path, &err);
}

static int run_remove(const struct d2c_call *call)
{
	const struct arguments *arguments = call->arguments;
	struct d2c_meta_edit edit = { call->operands[0], arguments->output,
				      .symbol = call->operands[1] };
	struct d2c_error err;

	if (!edit.symbol == !arguments->all)
		return d2c_usage_error("symmeta", "symmeta remove takes either a SYMBOL or --all");
	if (call->operand_count == 3 && !d2c_meta_parse_kind(call->operands[2], &edit.kind, &err))
		return d2c_usage_error("symmeta", "%s", err.text);
	return d2c_meta_remove_from_file(&edit, &err) ? D2C_EXIT_DONE
						      : d2c_print_error(edit.path, &err);
}

static int run_repair(const struct d2c_call *call)
{
	const struct arguments *arguments = call->arguments;
	struct d2c_meta_edit edit = { call->operands[0], .output = arguments->output };
	struct d2c_error err;
	size_t lost;

	if (!d2c_meta_repair_file(&edit, &lost, &err))
		return d2c_print_error(edit.path, &err);
	if (lost)
		d2c_print_note(edit.path, "entries dropped, since their symbols are gone: %zu",
			       lost);
	return D2C_EXIT_DONE;
}

static int run(struct d2c_call *call)
{
	static const struct d2c_subcommand subcommands[] = {
		{ "add", run_add, "FILE SYMBOL KIND VALUE", 4, 4, "output|table-version" },
		{ "remove", run_remove, "FILE SYMBOL [KIND], or --all FILE", 1, 3, "output|all" },
		{ "repair", run_repair, "one FILE", 1, 1, "output" },
		{ "dump", run_dump, "one FILE", 1, 1, "json" },
		{ "check", run_check, "one FILE", 1, 1, "json" },
		{ "link", run_link, "a command: -- CC ARG...", 1, INT_MAX,
		  "json|verbose|printf|find-printf|copy-table|linker|drop-pie" },
		{ 0 },
	};
	struct arguments arguments = { 0 };
	int status = d2c_run_subcommand(call, subcommands, &arguments);

	free(arguments.printfs.at);
	return status;
}

const struct d2c_command d2c_symmeta_command = { "symmeta",
						 "edit, check and link symbol meta-information",
						 usage, groups, .run = run };
