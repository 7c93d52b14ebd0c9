/* symmeta dump and symmeta check, which walk the same tables. */
#include "abi/symmeta/rules.h"
#include "cli/report.h"
#include "cli/symmeta.h"
#include "inspect/text.h"
#include "object/write/file.h"

#include <inttypes.h>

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
		printf("%-4s %-15s 0x%-17" PRIx64 " %-8" PRIu32 " ", index,
		       d2c_meta_kind_name(entry->kind, room), entry->value, entry->symbol);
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
	d2c_json_open_object(json, NULL);
	d2c_json_string(json, "member", table->object->member);
	if (table->version)
		d2c_json_uint(json, "version", table->version);
	else
		d2c_json_null(json, "version");
	d2c_json_open_array(json, "entries");
	for (size_t i = 0; i < table->entries.count; i++) {
		const struct d2c_meta_entry *entry = &table->entries.at[i];
		char room[16];

		d2c_json_open_object(json, NULL);
		d2c_json_string(json, "kind", d2c_meta_kind_name(entry->kind, room));
		d2c_json_uint(json, "value", entry->value);
		if (entry->text)
			d2c_json_string(json, "specifiers", entry->text);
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

static int report(const struct d2c_invocation *call, bool dump)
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

int d2c_symmeta_run_dump(const struct d2c_invocation *call)
{
	return report(call, true);
}

int d2c_symmeta_run_check(const struct d2c_invocation *call)
{
	return report(call, false);
}
