/* Each part of the report is written by one function, as text or as JSON. */
#include "cli/fdpic.h"
#include "cli/report.h"
#include "inspect/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct show {
	const struct d2c_fdpic_module *module;
	struct d2c_json *json;
	D2C_ARRAY(struct d2c_fdpic_module *) libraries; /* which define what it imports */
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
		    : "EF_ARM_PIC is clear: the segments must be moved by the same amount");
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

	if (!d2c_fdpic_symbols_load_types(&module->symbols, module->object->path, &err))
		d2c_print_warning(module->object->path, "no prototypes: %s", err.text);
}

static bool add_library(struct show *show, struct d2c_fdpic_module *library, struct d2c_error *err)
{
	if (library && !D2C_PUSH(&show->libraries, library)) {
		d2c_fdpic_close(library);
		return d2c_fail_memory(err);
	}
	if (library)
		load_types(library);
	return true;
}

/* Those that were named, then those that the file needs and that can be found. */
static bool open_libraries(struct show *show, const struct d2c_module_search *search,
			   struct d2c_error *err)
{
	enum {
		MOST_NEEDED = 1024
	};
	const struct d2c_object *object = show->module->object;
	struct d2c_module_search elsewhere = { .sysroot = search->sysroot };
	struct d2c_fdpic_module *library;
	uint32_t strings = 0, offset;

	for (size_t i = 0; i < search->libraries.count; i++)
		if (!d2c_fdpic_open(search->libraries.at[i], &library, err) ||
		    !add_library(show, library, err))
			return false;
	d2c_dynamic_word(object, DT_STRTAB, &strings);
	for (size_t i = 0; d2c_dynamic_entry(object, DT_NEEDED, &i, &offset) && i < MOST_NEEDED;
	     i++) {
		const char *name = d2c_string_at(d2c_image_bytes(object, strings), offset);

		if (name &&
		    !add_library(show, d2c_find_module_file(&elsewhere, object->path, name, NULL),
				 err))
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

int d2c_fdpic_run_show(const struct d2c_invocation *call)
{
	const char *path = call->operands[0];
	struct d2c_fdpic_module *module = NULL;
	struct show show = { .json = call->json };
	struct d2c_module_search search;
	struct d2c_error err;
	bool ok =
		d2c_fdpic_parse_search(call, &search, &err) && d2c_fdpic_open(path, &module, &err);

	show.module = module;
	if (ok && module->descriptors.count) {
		load_types(module);
		ok = open_libraries(&show, &search, &err);
	}
	ok = ok && show_all(&show, path, &err);
	for (size_t i = 0; i < show.libraries.count; i++)
		d2c_fdpic_close(show.libraries.at[i]);
	free(show.libraries.at);
	free(search.libraries.at);
	d2c_buffer_free(&show.text);
	d2c_fdpic_close(module);
	return ok ? D2C_EXIT_DONE : d2c_print_error(path, &err);
}
