#include "abi/fdpic/process.h"

#include "support/texts.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* It also ends a chain that runs in a circle. */
enum {
	MOST_MODULES = 1024
};

/* The words of struct link_map and struct r_debug. */
enum link_map_word {
	L_MAP,
	L_GOT,
	L_NAME,
	L_LD,
	L_NEXT,
	L_PREV,
	LINK_MAP_WORDS
};
enum r_debug_word {
	R_VERSION,
	R_MAP,
	R_BRK,
	R_STATE,
	R_LDBASE
};

static struct d2c_fdpic_module *try_file(const char *directory, size_t length, const char *name,
					 struct d2c_load_map *map)
{
	struct d2c_fdpic_module *file;
	struct d2c_error ignored;
	char path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%.*s%s%s", (int)length, directory,
		 length && *name != '/' && directory[length - 1] != '/' ? "/" : "", name);
	if (!d2c_fdpic_open(path, &file, &ignored) || !map || d2c_load_map_fit(map, file->object))
		return file;
	d2c_fdpic_close(file);
	return NULL;
}

struct d2c_fdpic_module *d2c_find_module_file(const struct d2c_module_search *search,
					      const char *program, const char *name,
					      struct d2c_load_map *map)
{
	static const char *const directories[] = { "/lib", "/usr/lib" };
	const char *sysroot = search->sysroot ? search->sysroot : "";
	struct d2c_fdpic_module *file = NULL;

	for (size_t i = 0; !file && i < search->libraries.count; i++)
		if (strcmp(d2c_base_name(search->libraries.at[i]), d2c_base_name(name)) == 0)
			file = try_file("", 0, search->libraries.at[i], map);
	if (!file && strchr(name, '/'))
		file = try_file(sysroot, strlen(sysroot), name, map);
	for (size_t i = 0; !file && *sysroot && i < D2C_COUNT_OF(directories); i++) {
		char path[PATH_MAX + 16];

		snprintf(path, sizeof(path), "%s/%s", directories[i], d2c_base_name(name));
		file = try_file(sysroot, strlen(sysroot), path, map);
	}
	if (!file)
		file = try_file(program, (size_t)(d2c_base_name(program) - program),
				d2c_base_name(name), map);
	/* A library that was given under another name is known by its segments. */
	for (size_t i = 0; !file && map && i < search->libraries.count; i++)
		file = try_file("", 0, search->libraries.at[i], map);
	return file;
}

/*
 * Takes from its file what the memory does not say of a module: its GOT, its types, and its text,
 * which core files leave out.
 */
static bool complete_from_file(struct d2c_process *process, struct d2c_loaded_module *module,
			       struct d2c_error *err)
{
	struct d2c_fdpic_module *file = module->file;
	struct d2c_error fault;

	if (!module->got && file->has_got)
		d2c_load_map_to_process(&module->map, file->got, &module->got);
	for (uint32_t i = 0; i < module->map.count; i++) {
		const struct d2c_loaded_segment *loaded = &module->map.segments[i];
		const struct d2c_segment *segment =
			d2c_segment_at(file->object, loaded->file_address, 1);

		if (segment && !(segment->flags & PF_W) &&
		    !d2c_memory_add_bytes(&process->memory, loaded->address,
					  d2c_image_bytes(file->object, loaded->file_address), err))
			return false;
	}
	if (!d2c_fdpic_symbols_load_types(&file->symbols, file->object, &fault))
		d2c_findings_add(&process->warnings, "types", "%s: no types: %s", module->name,
				 fault.text);
	return true;
}

/* As much of the string as the memory has. */
static void read_name(const struct d2c_memory *memory, uint32_t address, char name[static PATH_MAX])
{
	size_t length = 0;

	while (address && length < PATH_MAX - 1 &&
	       d2c_memory_read(memory, (uint64_t)address + length, (uint8_t *)&name[length], 1) &&
	       name[length])
		length++;
	name[length] = '\0';
}

static bool add_library(struct d2c_process *process, const struct d2c_module_search *search,
			const char *name, struct d2c_loaded_module *module, struct d2c_error *err)
{
	module->file =
		d2c_find_module_file(search, process->modules.at[0].name, name, &module->map);
	module->name = strdup(module->file ? module->file->object->path
			      : *name	   ? name
					   : "(unnamed)");
	if (!module->name || !D2C_PUSH(&process->modules, *module)) {
		free(module->name);
		d2c_fdpic_close(module->file);
		return d2c_fail_memory(err);
	}
	if (module->file)
		return complete_from_file(process, &process->modules.at[process->modules.count - 1],
					  err);
	d2c_findings_add(&process->warnings, "file",
			 "no file fits the module '%s'; give --sysroot or --library", module->name);
	return true;
}

static struct d2c_loaded_module *module_with(const struct d2c_process *process,
					     const struct d2c_load_map *map)
{
	for (size_t i = 0; i < process->modules.count; i++) {
		struct d2c_loaded_module *module = &process->modules.at[i];

		if (module->map.segments[0].address != map->segments[0].address)
			continue;

		struct d2c_load_map split = *map;

		if ((!module->file || d2c_load_map_fit(&split, module->file->object)) &&
		    d2c_load_maps_equal(&module->map, &split))
			return module;
	}
	return NULL;
}

/* A loader gives the program no name, and puts it first. */
static bool add_link(struct d2c_process *process, const struct d2c_module_search *search,
		     const uint32_t *link, struct d2c_error *err)
{
	struct d2c_loaded_module *program = &process->modules.at[0], *known;
	struct d2c_loaded_module module = { .got = link[L_GOT] };
	char name[PATH_MAX];

	if (!d2c_load_map_read(&process->memory, link[L_MAP], &module.map, err))
		return false;
	read_name(&process->memory, link[L_NAME], name);
	if (!program->map.count &&
	    (!link[L_PREV] || !*name ||
	     strcmp(d2c_base_name(name), d2c_base_name(program->name)) == 0) &&
	    d2c_load_map_fit(&module.map, program->file->object)) {
		program->map = module.map;
		program->got = module.got;
		return complete_from_file(process, program, err);
	}
	known = module_with(process, &module.map);
	if (!known)
		return add_library(process, search, name, &module, err);
	known->got = known->got ? known->got : module.got;
	return true;
}

/* Moves *address to the last link in that direction. */
static bool walk(const struct d2c_memory *memory, uint32_t *address, enum link_map_word direction,
		 struct d2c_error *err)
{
	for (int count = 0; count < MOST_MODULES; count++) {
		uint32_t link[LINK_MAP_WORDS];

		if (!d2c_memory_words(memory, *address, link, LINK_MAP_WORDS))
			return d2c_fail(err,
					"the link_map at 0x%" PRIx32 " is not in the memory given",
					*address);
		if (!link[direction])
			return true;
		*address = link[direction];
	}
	return d2c_fail(err, "the link_map chain runs in a circle, or has over %d modules",
			MOST_MODULES);
}

/* `address` is that of any link. The chain is known to end before a file is opened for it. */
static bool follow_chain(struct d2c_process *process, const struct d2c_module_search *search,
			 uint32_t address, struct d2c_error *err)
{
	uint32_t link[LINK_MAP_WORDS], last;

	if (!walk(&process->memory, &address, L_PREV, err))
		return false;
	last = address;
	if (!walk(&process->memory, &last, L_NEXT, err))
		return false;
	for (; address && d2c_memory_words(&process->memory, address, link, LINK_MAP_WORDS);
	     address = link[L_NEXT])
		if (!add_link(process, search, link, err))
			return d2c_fail_within(err, "the link_map at 0x%" PRIx32, address);
	return true;
}

static bool link_from_got(const struct d2c_memory *memory, uint32_t got, uint32_t *link,
			  struct d2c_error *err)
{
	if (!d2c_memory_words(memory, (uint64_t)got + D2C_GOT_LINK_MAP_AT, link, 1))
		return d2c_fail(err, "the GOT at 0x%" PRIx32 " is not in the memory given", got);
	return true;
}

static bool link_from_r_debug(struct d2c_process *process, uint32_t address, uint32_t *link,
			      struct d2c_error *err)
{
	uint32_t words[R_LDBASE];

	if (!d2c_memory_words(&process->memory, address, words, R_LDBASE))
		return d2c_fail(err, "r_debug at 0x%" PRIx32 " is not in the memory given",
				address);
	if (words[R_VERSION] != 1)
		return d2c_fail(err, "r_debug at 0x%" PRIx32 " has version %" PRIu32 ", not 1",
				address, words[R_VERSION]);
	if (words[R_STATE])
		d2c_findings_add(&process->warnings, "state",
				 "the loader was adding or removing a module");
	*link = words[R_MAP];
	process->r_debug.address = address;
	process->r_debug.brk = words[R_BRK];
	/* The chain does not need this word, so a dump may end before it. */
	d2c_memory_words(&process->memory, (uint64_t)address + R_LDBASE * D2C_FDPIC_WORD,
			 &process->r_debug.ldbase, 1);
	return true;
}

/* A program has r_debug's address in DT_DEBUG, and the loader in a variable. */
static uint32_t find_r_debug(const struct d2c_process *process,
			     const struct d2c_loaded_module *module)
{
	const struct d2c_object *object = module->file->object;
	uint32_t place, r_debug;
	size_t index = 0;

	if (!d2c_fdpic_value_of(module->file, D2C_DEBUG_POINTER, &place)) {
		if (!d2c_dynamic_entry(object, DT_DEBUG, &index, &place))
			return 0;
		place = (uint32_t)(d2c_segment_of_type(object, PT_DYNAMIC)->address +
				   index * sizeof(Elf32_Dyn) + offsetof(Elf32_Dyn, d_un));
	}
	return d2c_load_map_to_process(&module->map, place, &place) &&
			       d2c_memory_words(&process->memory, place, &r_debug, 1)
		       ? r_debug
		       : 0;
}

/* A static program has no chain, and one that is broken still leaves the program to work with. */
static void look_for_chain(struct d2c_process *process, const struct d2c_loaded_module *module,
			   const struct d2c_module_search *search)
{
	uint32_t got = module->got, link = 0, r_debug;
	struct d2c_error fault;
	bool ok = true;

	if (!got || !link_from_got(&process->memory, got, &link, &fault))
		link = 0;
	if (!link && (r_debug = find_r_debug(process, module)))
		ok = link_from_r_debug(process, r_debug, &link, &fault);
	if (!ok || (link && !follow_chain(process, search, link, &fault)))
		d2c_findings_add(&process->warnings, "chain", "modules may be missing: %s",
				 fault.text);
}

static bool read_memory(struct d2c_memory *memory, const struct d2c_process_options *options,
			struct d2c_error *err)
{
	for (size_t i = 0; i < options->dumps.count; i++)
		if (!d2c_memory_add_dump(memory, options->dumps.at[i].address,
					 options->dumps.at[i].path, err))
			return d2c_fail_within(err, "%s", options->dumps.at[i].path);
	return !options->core || d2c_memory_add_core(memory, options->core, err) ||
	       d2c_fail_within(err, "%s", options->core);
}

static bool read_given_map(struct d2c_process *process, const struct d2c_process_options *options,
			   struct d2c_error *err)
{
	struct d2c_loaded_module *program = &process->modules.at[0];
	const struct d2c_object *object = program->file->object;
	bool ok;

	if (options->segments)
		ok = d2c_load_map_parse(options->segments, object, &program->map, err);
	else if (options->load_map_file)
		ok = d2c_load_map_read_file(options->load_map_file, object->big_endian,
					    &program->map, err);
	else if (options->load_map)
		ok = d2c_load_map_read(&process->memory, options->load_map, &program->map, err);
	else
		return true;
	if (ok && !d2c_load_map_fit(&program->map, object))
		return d2c_fail(
			err,
			"the load map has other segments than this file; is it the same build?");
	return ok && complete_from_file(process, program, err);
}

static bool follow_given_chain(struct d2c_process *process,
			       const struct d2c_process_options *options, struct d2c_error *err)
{
	uint32_t link = 0;

	if (options->r_debug && !link_from_r_debug(process, options->r_debug, &link, err))
		return false;
	if (options->r9 && !link && !link_from_got(&process->memory, options->r9, &link, err))
		return false;
	return !link || follow_chain(process, &options->search, link, err);
}

/* R9 is only sometimes the GOT, so the chain that it leads to is trusted as far as it holds. */
static bool find_map(struct d2c_process *process, const struct d2c_module_search *search,
		     struct d2c_error *err)
{
	struct d2c_loaded_module *program;
	uint32_t link = 0;

	if (process->modules.count == 1 && process->memory.has_r9 &&
	    link_from_got(&process->memory, process->memory.r9, &link, err) && link &&
	    !follow_chain(process, search, link, err) && process->modules.at[0].map.count)
		d2c_findings_add(&process->warnings, "chain", "modules may be missing: %s",
				 err->text);
	program = &process->modules.at[0];
	if (program->map.count)
		return true;
	if (!d2c_load_map_search(&process->memory, program->file->object, &program->map, err))
		return false;
	if (!program->map.count)
		return d2c_fail(
			err, "no load map for it was found; give --segments, --load-map-file, "
			     "or the memory that holds one, and check that it is the same build");
	return complete_from_file(process, program, err);
}

static bool search_interpreter(const struct d2c_process *process, const char *name,
			       const struct d2c_module_search *search, struct d2c_load_map *map,
			       struct d2c_error *err)
{
	struct d2c_fdpic_module *file =
		d2c_find_module_file(search, process->modules.at[0].name, name, NULL);
	bool ok = !file || d2c_load_map_search(&process->memory, file->object, map, err);

	d2c_fdpic_close(file);
	return ok;
}

/* Until the loader has made the chain, only its own load map tells where it is. */
static bool add_interpreter(struct d2c_process *process, const struct d2c_process_options *options,
			    struct d2c_error *err)
{
	const struct d2c_object *object = process->modules.at[0].file->object;
	const struct d2c_segment *segment = d2c_segment_of_type(object, PT_INTERP);
	const char *name = segment ? d2c_string_at(d2c_segment_bytes(object, segment), 0) : NULL;
	bool has_chain = process->modules.count > 1;
	struct d2c_loaded_module module = { 0 };

	if (options->interpreter_load_map) {
		if (!d2c_load_map_read(&process->memory, options->interpreter_load_map, &module.map,
				       err))
			return false;
	} else if (name && !has_chain &&
		   !search_interpreter(process, name, &options->search, &module.map, err)) {
		d2c_findings_add(&process->warnings, "interpreter",
				 "%s has several load maps; choose one with --interpreter-load-map",
				 name);
		return true;
	}
	if (!module.map.count || module_with(process, &module.map))
		return true;
	if (!add_library(process, &options->search, name ? name : "", &module, err))
		return false;
	if (!has_chain && module.file)
		look_for_chain(process, &process->modules.at[1], &options->search);
	return true;
}

/* For the report, where the chain was found another way. */
static void look_for_r_debug(struct d2c_process *process)
{
	for (size_t i = 0; !process->r_debug.address && i < process->modules.count; i++) {
		const struct d2c_loaded_module *module = &process->modules.at[i];
		uint32_t address = module->file ? find_r_debug(process, module) : 0, link;
		struct d2c_error ignored;

		if (address)
			link_from_r_debug(process, address, &link, &ignored);
	}
}

bool d2c_process_open(const char *program, const struct d2c_process_options *options,
		      struct d2c_process *process, struct d2c_error *err)
{
	struct d2c_loaded_module *first;

	*process = (struct d2c_process){ 0 };
	if (!D2C_EXTEND(&process->modules, 1) || !(process->modules.at->name = strdup(program)))
		return d2c_fail_memory(err);
	first = process->modules.at;
	if (!d2c_fdpic_open(program, &first->file, err))
		return false;
	if (first->file->object->type == ET_REL)
		return d2c_fail(err, "an object file is never loaded; name the linked program");
	process->memory.big_endian = first->file->object->big_endian;
	if (!read_memory(&process->memory, options, err) ||
	    !read_given_map(process, options, err) || !follow_given_chain(process, options, err) ||
	    (!process->modules.at[0].map.count && !find_map(process, &options->search, err)))
		return false;
	if (process->modules.count == 1)
		look_for_chain(process, process->modules.at, &options->search);
	if (!add_interpreter(process, options, err))
		return false;
	look_for_r_debug(process);
	return d2c_findings_ok(&process->warnings, err);
}

void d2c_process_close(struct d2c_process *process)
{
	for (size_t i = 0; i < process->modules.count; i++) {
		free(process->modules.at[i].name);
		d2c_fdpic_close(process->modules.at[i].file);
	}
	free(process->modules.at);
	d2c_memory_free(&process->memory);
	d2c_findings_free(&process->warnings);
}
