/* dwarf2ctf fdpic: shows and checks ARM FDPIC files, and resolves their run-time addresses. */
#include "abi/fdpic/check.h"
#include "abi/fdpic/process.h"
#include "abi/fdpic/resolve.h"
#include "cli/commands/commands.h"
#include "cli/report.h"
#include "inspect/text.h"
#include "support/number.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

static const char usage[] =
	"Usage: dwarf2ctf fdpic show [OPTION]... FILE\n"
	"       dwarf2ctf fdpic check [--json] FILE\n"
	"       dwarf2ctf fdpic resolve [OPTION]... FILE [ADDRESS]...\n"
	"\n"
	"In ARM FDPIC, segments move apart, and a function pointer points to a descriptor.\n"
	"\n"
	"  show      print the marks, segments, GOT, rofixups, relocations and descriptors\n"
	"  check     exit 1 and name each rule that is broken; warn of what loaders get wrong\n"
	"  resolve   give the symbol and type at each run-time address, or the function behind\n"
	"            a descriptor; without an address, list the modules\n";

struct arguments {
	struct d2c_process_options process;
	bool as_functions;
};

#define AT(field) offsetof(struct arguments, field)

static bool parse_address(const char *text, uint32_t *address, struct d2c_error *err)
{
	uint64_t number;

	if (!d2c_is_number(text, UINT32_MAX, &number))
		return d2c_fail_as(err, D2C_ERROR_BAD_VALUE,
				   "is a 32-bit number, such as 0x40001000, not '%s'", text);
	*address = (uint32_t)number;
	return true;
}

static bool set_address(const struct d2c_setting *s)
{
	return parse_address(s->value, s->field, s->err);
}

static bool add_dump(const struct d2c_setting *s)
{
	struct d2c_process_options *process = s->field;
	uint64_t address;
	const char *rest = d2c_scan_number(s->value, &address);

	if (!rest || *rest != '=' || address > UINT32_MAX)
		return d2c_fail_as(s->err, D2C_ERROR_BAD_VALUE, "takes ADDRESS=FILE, not '%s'",
				   s->value);
	return D2C_PUSH(&process->dumps, (struct d2c_memory_dump){ (uint32_t)address, rest + 1 }) ||
	       d2c_fail_memory(s->err);
}

static bool add_library_path(const struct d2c_setting *s)
{
	struct d2c_module_search *search = s->field;

	return D2C_PUSH(&search->libraries, s->value) || d2c_fail_memory(s->err);
}

static const struct d2c_option search_rows[] = {
	{ "library", .takes = "FILE", add_library_path, AT(process.search),
	  "The file of another module. It may be repeated." },
	{ "sysroot", .takes = "DIR", d2c_set_text, AT(process.search.sysroot),
	  "Where the other modules' files are." },
	{ 0 },
};

static const struct d2c_option resolve_rows[] = {
	{ "core", .takes = "FILE", d2c_set_text, AT(process.core),
	  "The process's memory and registers." },
	{ "memory", .takes = "ADDRESS=FILE", add_dump, AT(process),
	  "A raw dump of memory from that address. It may be repeated." },
	{ "segments", .takes = "ADDRESS", d2c_set_text, AT(process.segments),
	  "Where each loaded segment of FILE lies.", .is_list = true },
	{ "load-map", .takes = "ADDRESS", set_address, AT(process.load_map),
	  "Where its load map is, as r7 says at start-up. By default it is searched for." },
	{ "load-map-file", .takes = "FILE", d2c_set_text, AT(process.load_map_file),
	  "That struct, as a file." },
	{ "interpreter-load-map", .takes = "ADDRESS", set_address, AT(process.interpreter_load_map),
	  "Where the loader's own map is, as r8 says at start-up. By default it is searched for.",
	  .release = 1 },
	{ "r9", .takes = "ADDRESS", set_address, AT(process.r9),
	  "Any module's GOT, which leads to the other modules." },
	{ "r-debug", .takes = "ADDRESS", set_address, AT(process.r_debug),
	  "The loader's r_debug, which does too." },
	{ "function", 'f', .set = d2c_set_flag, AT(as_functions),
	  "Take every ADDRESS as a function pointer, whatever it looks like." },
	{ 0 },
};

static const struct d2c_option_group groups[] = {
	{ "Options", .rows = search_rows },
	{ .rows = d2c_subcommand_rows },
	{ "For resolve", .rows = resolve_rows },
	{ 0 },
};

typedef D2C_ARRAY(struct d2c_fdpic_module *) module_list;

/* Takes the module, which may be NULL. */
static bool add_module(module_list *list, struct d2c_fdpic_module *module, struct d2c_error *err)
{
	if (!module || D2C_PUSH(list, module))
		return true;
	d2c_fdpic_close(module);
	return d2c_fail_memory(err);
}

static void close_modules(module_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		d2c_fdpic_close(list->at[i]);
	free((void *)list->at);
}

/* The search passes over what it cannot use, but a file that is named must do. */
static bool open_named_libraries(const struct d2c_module_search *search, module_list *libraries,
				 struct d2c_error *err)
{
	for (size_t i = 0; i < search->libraries.count; i++) {
		struct d2c_fdpic_module *library;

		if (!d2c_fdpic_open(search->libraries.at[i], &library, err))
			return d2c_fail_within(err, "--library %s", search->libraries.at[i]);
		if (!add_module(libraries, library, err))
			return false;
	}
	return true;
}

/* Each part of the report is written by one function, as text or as JSON. */
struct show {
	const struct d2c_fdpic_module *module;
	struct d2c_json *json;
	module_list libraries; /* which define what it imports */
	struct d2c_buffer text;
};

static const char *kind_of(const struct d2c_object *object)
{
	if (object->type == ET_REL)
		return "object file";
	if (d2c_is_library(object))
		return "shared library";
	return object->type == ET_DYN ? "position-independent executable" : "executable";
}

static void show_marks(const struct show *show)
{
	const struct d2c_object *object = show->module->object;
	const struct d2c_segment *stack = d2c_segment_of_type(object, PT_GNU_STACK);
	bool is_pic = object->flags & EF_ARM_PIC;

	if (show->json) {
		d2c_json_string(show->json, "type", kind_of(object));
		d2c_json_uint(show->json, "osabi", object->osabi);
		d2c_json_uint(show->json, "flags", object->flags);
		d2c_json_bool(show->json, "ef_arm_pic", is_pic);
		if (stack)
			d2c_json_uint(show->json, "stack_size", stack->memory_size);
		return;
	}
	printf("ARM FDPIC %s: EI_OSABI %u, flags 0x%" PRIx32 "\n", kind_of(object), object->osabi,
	       object->flags);
	puts(is_pic ? "EF_ARM_PIC is set: each segment may be loaded anywhere"
		    : "EF_ARM_PIC is clear: the ABI moves the segments together; loaders may not");
	if (stack)
		printf("Stack size: %" PRIu64 " bytes\n", stack->memory_size);
}

static void open_list(const struct show *show, const char *key, const char *heading, size_t count)
{
	if (show->json)
		d2c_json_open_array(show->json, key);
	else if (count)
		printf("\n%s:\n", heading);
}

static void close_list(const struct show *show)
{
	if (show->json)
		d2c_json_close_array(show->json);
}

static void show_segments(const struct show *show)
{
	const struct d2c_object *object = show->module->object;

	open_list(show, "segments", "Segments", object->segment_count);
	for (uint32_t i = 0; i < object->segment_count; i++) {
		const struct d2c_segment *segment = &object->segments[i];
		const char *permissions = d2c_permissions_text(segment->flags);

		if (segment->type != PT_LOAD)
			continue;
		if (!show->json) {
			printf("  0x%08" PRIx64 "  %s  %" PRIu64 " bytes, %" PRIu64
			       " from the file\n",
			       segment->address, permissions, segment->memory_size,
			       segment->file_size);
			continue;
		}
		d2c_json_open_object(show->json, NULL);
		d2c_json_uint(show->json, "address", segment->address);
		d2c_json_string(show->json, "permissions", permissions);
		d2c_json_uint(show->json, "size", segment->memory_size);
		d2c_json_uint(show->json, "file_size", segment->file_size);
		d2c_json_close_object(show->json);
	}
	close_list(show);
}

static void show_got(const struct show *show)
{
	static const char *const purposes[D2C_GOT_RESERVED_WORDS] = { "the resolver's entry point",
								      "the resolver's GOT",
								      "the link_map" };
	uint32_t got = show->module->got, word;

	if (!show->module->has_got)
		return;
	if (show->json)
		d2c_json_uint(show->json, "got", got);
	else
		printf("\nGOT: 0x%08" PRIx32 "\n", got);
	open_list(show, "got_reserved", NULL, 0);
	for (uint32_t i = 0; i < D2C_GOT_RESERVED_WORDS &&
			     d2c_image_word(show->module->object, got + i * D2C_FDPIC_WORD, &word);
	     i++) {
		if (show->json)
			d2c_json_uint(show->json, NULL, word);
		else
			printf("  +%" PRIu32 "  0x%08" PRIx32 "  reserved for %s\n",
			       i * D2C_FDPIC_WORD, word, purposes[i]);
	}
	close_list(show);
}

static void print_symbol_at(const struct d2c_fdpic_symbols *symbols, uint32_t address)
{
	uint32_t index = d2c_fdpic_symbol_at(symbols, address);

	if (!index)
		return;

	struct d2c_symbol symbol = d2c_symtab_get(&symbols->table, index);

	fputs("  ", stdout);
	d2c_print_text(stdout, symbol.name);
	if (address != symbol.address)
		printf("+0x%" PRIx64, address - symbol.address);
}

static void show_fixups(const struct show *show)
{
	const struct d2c_fdpic_module *module = show->module;

	open_list(show, "rofixups", ".rofixup", module->fixups.count);
	for (size_t i = 0; i < module->fixups.count; i++) {
		if (show->json) {
			d2c_json_uint(show->json, NULL, module->fixups.at[i]);
			continue;
		}
		printf("  0x%08" PRIx32, module->fixups.at[i]);
		if (i + 1 < module->fixups.count)
			print_symbol_at(&module->symbols, module->fixups.at[i]);
		puts(i + 1 < module->fixups.count ? "" : "  (the last: the GOT's address)");
	}
	close_list(show);
}

static void show_relocation(const struct show *show, const struct d2c_fdpic_relocation *relocation)
{
	const char *type = d2c_fdpic_relocation_name(relocation->type);
	const char *table = relocation->target	 ? relocation->target->name
			    : relocation->is_plt ? "DT_JMPREL"
						 : "DT_REL";

	if (show->json) {
		d2c_json_open_object(show->json, NULL);
		d2c_json_uint(show->json, "offset", relocation->offset);
		d2c_json_string(show->json, "type", type);
		d2c_json_string(show->json, "symbol", relocation->symbol.name);
		d2c_json_string(show->json, "in", table);
		d2c_json_close_object(show->json);
		return;
	}
	printf("  0x%08" PRIx32 "  %-21s  ", relocation->offset, type);
	d2c_print_text(stdout, relocation->symbol.name);
	fputs(*relocation->symbol.name ? "  (" : "(", stdout);
	d2c_print_text(stdout, table);
	puts(")");
}

static void show_relocations(const struct show *show)
{
	const struct d2c_fdpic_module *module = show->module;
	size_t count = 0;

	for (size_t i = 0; i < module->relocations.count; i++)
		count += d2c_fdpic_relocation_name(module->relocations.at[i].type) != NULL;
	open_list(show, "relocations", "FDPIC and TLS relocations", count);
	for (size_t i = 0; i < module->relocations.count; i++)
		if (d2c_fdpic_relocation_name(module->relocations.at[i].type))
			show_relocation(show, &module->relocations.at[i]);
	close_list(show);
}

/* The library that defines a function knows more of it than its caller: its parameters' names. */
static const char *declare_import(struct show *show, const char *name)
{
	const struct d2c_fdpic_symbols *own = &show->module->symbols;

	for (size_t i = 0; i < show->libraries.count; i++) {
		const struct d2c_fdpic_symbols *symbols = &show->libraries.at[i]->symbols;
		const char *text = d2c_fdpic_declaration(symbols, d2c_fdpic_export(symbols, name),
							 name, &show->text);

		if (text)
			return text;
	}
	return d2c_fdpic_declaration(own, d2c_fdpic_global(own, name), name, &show->text);
}

/* Gives the function's prototype, or NULL, and its name, or NULL. */
static const char *identify(struct show *show, const struct d2c_descriptor *descriptor,
			    const char **name)
{
	const struct d2c_fdpic_symbols *symbols = &show->module->symbols;
	uint32_t index;

	*name = descriptor->symbol;
	if (!descriptor->has_entry)
		return *name ? declare_import(show, *name) : NULL;
	index = d2c_fdpic_function_at(symbols, descriptor->entry);
	if (index && !*name)
		*name = d2c_symtab_get(&symbols->table, index).name;
	return d2c_fdpic_declaration(symbols, index, *name, &show->text);
}

static void show_descriptor(struct show *show, const struct d2c_descriptor *descriptor)
{
	const char *kind = d2c_descriptor_kind_name(descriptor->kind), *name;
	const char *prototype = identify(show, descriptor, &name);
	bool is_official = descriptor->kind == D2C_DESCRIPTOR_OFFICIAL;

	if (show->json) {
		d2c_json_open_object(show->json, NULL);
		d2c_json_uint(show->json, is_official ? "pointer_at" : "address",
			      descriptor->address);
		d2c_json_string(show->json, "kind", kind);
		d2c_json_bool(show->json, "lazy", descriptor->kind == D2C_DESCRIPTOR_LAZY);
		if (descriptor->has_entry)
			d2c_json_uint(show->json, "entry", descriptor->entry);
		d2c_json_string(show->json, "function", name);
		d2c_json_string(show->json, "prototype", prototype);
		d2c_json_close_object(show->json);
		return;
	}
	printf(" %c0x%08" PRIx32 "  %-8s  ", is_official ? '*' : ' ', descriptor->address, kind);
	if (descriptor->has_entry)
		printf("0x%08" PRIx32 "  ", descriptor->entry);
	else
		fputs("imported    ", stdout);
	d2c_print_text(stdout, prototype ? prototype : name ? name : "(no symbol)");
	putchar('\n');
}

static void load_types(struct d2c_fdpic_module *module)
{
	struct d2c_error err;

	if (!d2c_fdpic_symbols_load_types(&module->symbols, module->object, &err))
		d2c_print_warning(module->object->path, "no prototypes: %s", err.text);
}

/* Adds those that the file needs and that can be found. */
static bool open_needed_libraries(struct show *show, const struct d2c_module_search *search,
				  struct d2c_error *err)
{
	enum {
		MOST_NEEDED = 1024
	};
	const struct d2c_object *object = show->module->object;
	struct d2c_module_search elsewhere = { .sysroot = search->sysroot };
	uint32_t strings = 0, offset;

	d2c_dynamic_word(object, DT_STRTAB, &strings);
	for (size_t i = 0; d2c_dynamic_entry(object, DT_NEEDED, &i, &offset) && i < MOST_NEEDED;
	     i++) {
		const char *name = d2c_string_at(d2c_image_bytes(object, strings), offset);

		if (name &&
		    !add_module(&show->libraries,
				d2c_find_module_file(&elsewhere, object->path, name, NULL), err))
			return false;
	}
	return true;
}

static bool show_all(struct show *show, const char *path, struct d2c_error *err)
{
	const struct d2c_fdpic_module *module = show->module;

	d2c_begin_report(show->json, path);
	show_marks(show);
	show_segments(show);
	show_got(show);
	show_fixups(show);
	show_relocations(show);
	open_list(show, "descriptors",
		  "Function descriptors (*: a pointer to one that the loader makes)",
		  module->descriptors.count);
	for (size_t i = 0; i < module->descriptors.count; i++)
		show_descriptor(show, &module->descriptors.at[i]);
	close_list(show);
	if (show->json)
		d2c_json_close_object(show->json);
	return !show->text.failed || d2c_fail_memory(err);
}

static int run_show(const struct d2c_call *call)
{
	const struct arguments *arguments = call->arguments;
	const struct d2c_module_search *search = &arguments->process.search;
	const char *path = call->operands[0];
	struct d2c_fdpic_module *module = NULL;
	struct show show = { .json = call->json };
	struct d2c_error err;
	bool ok = open_named_libraries(search, &show.libraries, &err) &&
		  d2c_fdpic_open(path, &module, &err);

	show.module = module;
	if (ok && module->descriptors.count) {
		load_types(module);
		ok = open_needed_libraries(&show, search, &err);
		for (size_t i = 0; ok && i < show.libraries.count; i++)
			load_types(show.libraries.at[i]);
	}
	ok = ok && show_all(&show, path, &err);
	close_modules(&show.libraries);
	d2c_buffer_free(&show.text);
	d2c_fdpic_close(module);
	return ok ? D2C_EXIT_DONE : d2c_print_error(path, &err);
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

static void report_r_debug(struct d2c_json *json, const struct d2c_process *process)
{
	if (!process->r_debug.address)
		return;
	if (!json) {
		printf("r_debug at 0x%08" PRIx32 ": r_brk 0x%08" PRIx32 ", r_ldbase 0x%08" PRIx32
		       "\n",
		       process->r_debug.address, process->r_debug.brk, process->r_debug.ldbase);
		return;
	}
	d2c_json_open_object(json, "r_debug");
	d2c_json_uint(json, "address", process->r_debug.address);
	d2c_json_uint(json, "r_brk", process->r_debug.brk);
	d2c_json_uint(json, "r_ldbase", process->r_debug.ldbase);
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

static bool report_address(const struct d2c_call *call, const struct d2c_process *process,
			   uint32_t address, struct d2c_error *err)
{
	const struct arguments *arguments = call->arguments;
	struct d2c_resolution found;
	struct d2c_buffer text = { 0 };
	bool ok = d2c_resolve(process, address, arguments->as_functions, &found, err);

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

static int report(const struct d2c_call *call, const struct d2c_process *process)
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
	}
	for (size_t i = 0; !json && call->operand_count == 1 && i < process->modules.count; i++)
		print_module(&process->modules.at[i]);
	if (json || call->operand_count == 1)
		report_r_debug(json, process);
	if (json)
		d2c_json_open_array(json, "addresses");
	for (int i = 1; i < call->operand_count; i++)
		if (!parse_address(call->operands[i], &address, &err) ||
		    !report_address(call, process, address, &err))
			status = d2c_print_error(path, &err);
	if (json) {
		d2c_json_close_array(json);
		d2c_json_close_object(json);
	}
	return status;
}

static int run_resolve(const struct d2c_call *call)
{
	const struct arguments *arguments = call->arguments;
	const struct d2c_process_options *options = &arguments->process;
	const char *path = call->operands[0];
	struct d2c_process process = { 0 };
	module_list named = { 0 };
	struct d2c_error err;
	uint32_t address;
	int status;

	for (int i = 1; i < call->operand_count; i++)
		if (!parse_address(call->operands[i], &address, &err))
			return d2c_value_error("fdpic", "ADDRESS", &err);
	if (!!options->segments + !!options->load_map_file + !!options->load_map > 1)
		return d2c_usage_error(
			"fdpic", "give only one of --segments, --load-map and --load-map-file");
	if (open_named_libraries(&options->search, &named, &err) &&
	    d2c_process_open(path, options, &process, &err))
		status = report(call, &process);
	else
		status = d2c_print_error(path, &err);
	d2c_process_close(&process);
	close_modules(&named);
	return status;
}

static int run_check(const struct d2c_call *call)
{
	const char *path = call->operands[0];
	struct d2c_findings findings = { 0 }, warnings = { 0 };
	struct d2c_error err;
	int status;

	if (d2c_fdpic_check(path, &findings, &warnings, &err)) {
		d2c_begin_report(call->json, path);
		d2c_report_warnings(call->json, path, &warnings);
		status = d2c_end_check(call->json, path, &findings);
	} else {
		status = d2c_print_error(path, &err);
	}
	d2c_findings_free(&findings);
	d2c_findings_free(&warnings);
	return status;
}

static int run(struct d2c_call *call)
{
	static const struct d2c_subcommand subcommands[] = {
		{ "show", run_show, "one FILE", 1, 1, "json|library|sysroot" },
		{ "check", run_check, "one FILE", 1, 1, "json" },
		{ "resolve", run_resolve, "FILE [ADDRESS]...", 1, INT_MAX,
		  "json|library|sysroot|core|memory|segments|load-map|load-map-file|r9|r-debug|"
		  "interpreter-load-map|function" },
		{ 0 },
	};
	struct arguments arguments = { 0 };
	int status = d2c_run_subcommand(call, subcommands, &arguments);

	free(arguments.process.dumps.at);
	free(arguments.process.search.libraries.at);
	return status;
}

const struct d2c_command d2c_fdpic_command = {
	"fdpic", "show and check ARM FDPIC files, and resolve their addresses", usage, groups,
	.run = run
};
