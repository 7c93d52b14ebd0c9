#include "abi/fdpic/resolve.h"

#include <inttypes.h>

const char *d2c_place_name(const struct d2c_place *place)
{
	return place->symbol
		       ? d2c_symtab_get(&place->module->file->symbols.table, place->symbol).name
		       : NULL;
}

static struct d2c_place place_of(const struct d2c_process *process, uint32_t address)
{
	struct d2c_place place = { .address = address };

	for (size_t i = 0; !place.module && i < process->modules.count; i++)
		if (d2c_load_map_to_file(&process->modules.at[i].map, address, &place.file_address))
			place.module = &process->modules.at[i];
	if (!place.module || !place.module->file)
		return place;

	const struct d2c_fdpic_symbols *symbols = &place.module->file->symbols;

	place.symbol = d2c_fdpic_symbol_at(symbols, place.file_address);
	if (place.symbol)
		place.offset = place.file_address -
			       (uint32_t)d2c_symtab_get(&symbols->table, place.symbol).address;
	return place;
}

/* An entry point in the middle of a function is not that function, and has not its prototype. */
static void set_function(const struct d2c_process *process, uint32_t entry, uint32_t got,
			 struct d2c_resolution *resolution)
{
	struct d2c_place *function = &resolution->function;

	*function = place_of(process, entry & ~1U);
	function->address = entry;
	function->offset = 0;
	if (function->symbol)
		function->symbol = d2c_fdpic_function_at(&function->module->file->symbols,
							 function->file_address);
	resolution->name = d2c_place_name(function);
	resolution->got = got;
	resolution->has_foreign_got =
		function->module && function->module->got && function->module->got != got;
}

/* As the loader would: the first module that exports the name. */
static void look_up(const struct d2c_process *process, const char *name,
		    struct d2c_resolution *resolution)
{
	for (size_t i = 0; i < process->modules.count; i++) {
		const struct d2c_loaded_module *module = &process->modules.at[i];
		uint32_t index = module->file ? d2c_fdpic_export(&module->file->symbols, name) : 0;
		uint32_t entry;

		if (index &&
		    d2c_load_map_to_process(
			    &module->map,
			    (uint32_t)d2c_symtab_get(&module->file->symbols.table, index).value,
			    &entry)) {
			set_function(process, entry, module->got, resolution);
			break;
		}
	}
	resolution->name = name;
}

/* What the loader makes of a descriptor of the file. */
static void predict(const struct d2c_process *process, const struct d2c_descriptor *descriptor,
		    struct d2c_resolution *resolution)
{
	const struct d2c_loaded_module *module = resolution->place.module;
	uint32_t entry;

	if (descriptor->symbol)
		look_up(process, descriptor->symbol, resolution);
	else if (d2c_load_map_to_process(&module->map, descriptor->entry, &entry))
		set_function(process, entry, module->got, resolution);
}

static bool is_stub(const struct d2c_loaded_module *module, const struct d2c_descriptor *descriptor,
		    uint32_t entry)
{
	uint32_t stub;

	return descriptor && descriptor->kind == D2C_DESCRIPTOR_LAZY &&
	       d2c_load_map_to_process(&module->map, descriptor->stub, &stub) && stub == entry;
}

bool d2c_resolve(const struct d2c_process *process, uint32_t address, bool is_pointer,
		 struct d2c_resolution *resolution, struct d2c_error *err)
{
	struct d2c_place place = place_of(process, address);
	const struct d2c_descriptor *descriptor =
		place.module && place.module->file
			? d2c_fdpic_descriptor_at(place.module->file, place.file_address)
			: NULL;
	uint32_t words[2];
	bool is_stored = d2c_memory_words(&process->memory, address, words, D2C_COUNT_OF(words));

	*resolution = (struct d2c_resolution){ place, .is_descriptor = descriptor };
	resolution->is_unbound = is_stored && is_stub(place.module, descriptor, words[0]);
	if (descriptor && (!is_stored || resolution->is_unbound)) {
		predict(process, descriptor, resolution);
		return true;
	}
	if (is_stored)
		set_function(process, words[0], words[1], resolution);
	if (descriptor || is_pointer) {
		resolution->is_descriptor = true;
		if (!is_stored)
			return d2c_fail(err,
					"0x%08" PRIx32
					" is no descriptor of the file; to follow one that "
					"the loader made, give the memory that holds it",
					address);
		return resolution->function.module ||
		       d2c_fail(err,
				"the descriptor at 0x%08" PRIx32 " leads to 0x%08" PRIx32
				", which is in no module",
				address, words[0]);
	}
	resolution->is_descriptor = resolution->function.module &&
				    resolution->function.module->got == resolution->got &&
				    (resolution->name || !resolution->function.module->file);
	return resolution->is_descriptor || place.module ||
	       d2c_fail(err, "0x%08" PRIx32 " is in no module, and holds no descriptor", address);
}
