#include "abi/fdpic/resolve.h"
#include "cli/fdpic.h"
#include "cli/report.h"
#include "inspect/text.h"
#include "support/number.h"

#include <inttypes.h>

/* Reports a usage error if the text is not an address. */
static bool parse_address(const char *what, const char *text, uint32_t *address)
{
	uint64_t number;

	if (!d2c_is_number(text, UINT32_MAX, &number)) {
		d2c_usage_error("fdpic", "%s is a 32-bit number, such as 0x40001000, not '%s'",
				what, text);
		return false;
	}
	*address = (uint32_t)number;
	return true;
}

static bool parse_dump(const char *text, struct d2c_memory_dump *dump)
{
	uint64_t address;
	const char *rest = d2c_scan_number(text, &address);

	if (!rest || *rest != '=' || address > UINT32_MAX) {
		d2c_usage_error("fdpic", "--memory takes ADDRESS=FILE, not '%s'", text);
		return false;
	}
	*dump = (struct d2c_memory_dump){ (uint32_t)address, rest + 1 };
	return true;
}

/* `options->dumps` has room for every option. */
static bool parse_options(const struct d2c_invocation *call, struct d2c_process_options *options)
{
	bool ok = true;
	uint32_t address;

	options->core = d2c_option_value(call, "core");
	options->segments = d2c_option_value(call, "segments");
	options->load_map_file = d2c_option_value(call, "load-map-file");
	for (size_t i = 0; ok && i < call->options.count; i++) {
		const struct d2c_given_option *given = &call->options.at[i];

		if (d2c_is_option(given, "memory"))
			ok = parse_dump(given->value, &options->dumps.at[options->dumps.count++]);
		else if (d2c_is_option(given, "load-map"))
			ok = parse_address("--load-map", given->value, &options->load_map);
		else if (d2c_is_option(given, "r9"))
			ok = parse_address("--r9", given->value, &options->r9);
		else if (d2c_is_option(given, "r-debug"))
			ok = parse_address("--r-debug", given->value, &options->r_debug);
	}
	for (int i = 1; ok && i < call->operand_count; i++)
		ok = parse_address("ADDRESS", call->operands[i], &address);
	if (ok && !!options->segments + !!options->load_map_file + !!options->load_map > 1) {
		d2c_usage_error("fdpic",
				"give only one of --segments, --load-map and --load-map-file");
		return false;
	}
	return ok;
}

static void print_module(const struct d2c_loaded_module *module)
{
	d2c_print_text(stdout, module->name);
	if (module->got)
		printf(": GOT 0x%08" PRIx32, module->got);
	putchar('\n');
	for (uint32_t i = 0; i < module->map.count; i++) {
		const struct d2c_loaded_segment *segment = &module->map.segments[i];

		printf("  0x%08" PRIx32 "  %" PRIu32 " bytes, linked at 0x%" PRIx32 "\n",
		       segment->address, segment->size, segment->file_address);
	}
}

static void write_module(struct d2c_json *json, const struct d2c_loaded_module *module)
{
	d2c_json_open_object(json, NULL);
	d2c_json_string(json, "name", module->name);
	d2c_json_bool(json, "has_file", module->file);
	if (module->got)
		d2c_json_uint(json, "got", module->got);
	d2c_json_open_array(json, "segments");
	for (uint32_t i = 0; i < module->map.count; i++) {
		d2c_json_open_object(json, NULL);
		d2c_json_uint(json, "address", module->map.segments[i].address);
		d2c_json_uint(json, "file_address", module->map.segments[i].file_address);
		d2c_json_uint(json, "size", module->map.segments[i].size);
		d2c_json_close_object(json);
	}
	d2c_json_close_array(json);
	d2c_json_close_object(json);
}

static const char *declaration_at(const struct d2c_place *place, const char *name,
				  struct d2c_buffer *text)
{
	return place->symbol ? d2c_fdpic_declaration(&place->module->file->symbols, place->symbol,
						     name, text)
			     : NULL;
}

static void print_module_of(const struct d2c_place *place)
{
	if (place->module) {
		fputs(" in ", stdout);
		d2c_print_text(stdout, place->module->name);
		printf(" at 0x%" PRIx32, place->file_address);
	}
	putchar('\n');
}

static void print_declaration(const char *heading, const char *declaration)
{
	printf("  %s: ", heading);
	d2c_print_text(stdout, declaration ? declaration : "not known");
	putchar('\n');
}

static void print_resolution(const struct d2c_resolution *found, struct d2c_buffer *text)
{
	const char *name = d2c_place_name(&found->place);

	printf("0x%08" PRIx32 ": ", found->place.address);
	if (!found->is_descriptor) {
		d2c_print_text(stdout, name ? name : "no symbol");
		if (found->place.offset)
			printf("+0x%" PRIx32, found->place.offset);
		print_module_of(&found->place);
		if (name)
			print_declaration("type", declaration_at(&found->place, name, text));
		return;
	}
	fputs(found->is_unbound ? "lazy function descriptor, not bound yet,"
				: "function descriptor",
	      stdout);
	print_module_of(&found->place);
	fputs("  function: ", stdout);
	d2c_print_text(stdout, found->name ? found->name : "no symbol");
	print_module_of(&found->function);
	print_declaration("prototype", declaration_at(&found->function, found->name, text));
	if (found->function.module)
		printf("  entry: 0x%08" PRIx32 "\n  GOT: 0x%08" PRIx32 "%s\n",
		       found->function.address, found->got,
		       found->has_foreign_got ? ", which is not that module's" : "");
}

static void write_place(struct d2c_json *json, const struct d2c_place *place, const char *name)
{
	d2c_json_string(json, "module", place->module ? place->module->name : NULL);
	if (place->module)
		d2c_json_uint(json, "file_address", place->file_address);
	d2c_json_string(json, "symbol", name);
}

static void write_resolution(struct d2c_json *json, const struct d2c_resolution *found,
			     struct d2c_buffer *text)
{
	const char *name = d2c_place_name(&found->place);

	write_place(json, &found->place, name);
	d2c_json_uint(json, "offset", found->place.offset);
	d2c_json_string(json, "type", declaration_at(&found->place, name, text));
	if (!found->is_descriptor)
		return;
	d2c_json_open_object(json, "function");
	write_place(json, &found->function, found->name);
	d2c_json_string(json, "prototype", declaration_at(&found->function, found->name, text));
	if (found->function.module) {
		d2c_json_uint(json, "entry", found->function.address);
		d2c_json_uint(json, "got", found->got);
	}
	d2c_json_bool(json, "unbound", found->is_unbound);
	d2c_json_bool(json, "foreign_got", found->has_foreign_got);
	d2c_json_close_object(json);
}

static bool report_address(const struct d2c_invocation *call, const struct d2c_process *process,
			   uint32_t address, struct d2c_error *err)
{
	struct d2c_resolution found;
	struct d2c_buffer text = { 0 };
	bool ok = d2c_resolve(process, address, d2c_option_value(call, "function"), &found, err);

	if (call->json) {
		d2c_json_open_object(call->json, NULL);
		d2c_json_uint(call->json, "address", address);
		if (ok)
			write_resolution(call->json, &found, &text);
		else
			d2c_json_string(call->json, "error", err->text);
		d2c_json_close_object(call->json);
	} else if (ok) {
		print_resolution(&found, &text);
	}
	ok = ok && (!text.failed || d2c_fail_memory(err));
	d2c_buffer_free(&text);
	return ok;
}

static int report(const struct d2c_invocation *call, const struct d2c_process *process)
{
	const char *path = call->operands[0];
	struct d2c_json *json = call->json;
	int status = D2C_EXIT_DONE;
	struct d2c_error err;
	uint32_t address;

	for (size_t i = 0; i < process->warnings.list.count; i++)
		d2c_print_warning(path, "%s", process->warnings.list.at[i].text);
	d2c_begin_report(json, path);
	if (json) {
		d2c_json_open_array(json, "modules");
		for (size_t i = 0; i < process->modules.count; i++)
			write_module(json, &process->modules.at[i]);
		d2c_json_close_array(json);
		d2c_json_open_array(json, "addresses");
	}
	for (size_t i = 0; !json && call->operand_count == 1 && i < process->modules.count; i++)
		print_module(&process->modules.at[i]);
	for (int i = 1; i < call->operand_count; i++)
		if (parse_address("ADDRESS", call->operands[i], &address) &&
		    !report_address(call, process, address, &err))
			status = d2c_print_error(path, &err);
	if (json) {
		d2c_json_close_array(json);
		d2c_json_close_object(json);
	}
	return status;
}

int d2c_fdpic_run_resolve(const struct d2c_invocation *call)
{
	const char *path = call->operands[0];
	struct d2c_process_options options = { 0 };
	struct d2c_process process = { 0 };
	struct d2c_error err;
	bool ok = D2C_RESERVE(&options.dumps, call->options.count) || d2c_fail_memory(&err);
	int status;

	if (ok && !parse_options(call, &options))
		status = D2C_EXIT_USAGE;
	else if (ok && d2c_fdpic_parse_search(call, &options.search, &err) &&
		 d2c_process_open(path, &options, &process, &err))
		status = report(call, &process);
	else
		status = d2c_print_error(path, &err);
	d2c_process_close(&process);
	free(options.dumps.at);
	free(options.search.libraries.at);
	return status;
}
