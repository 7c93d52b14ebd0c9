/*
 * AVR's memories each start at 0, and its linker sets them apart by the bits above the low 16: RAM
 * is at 0x800000. clang's DWARF has only the low bits.
 */
#include "symbols/index.h"

#include <string.h>

enum {
	BANK_SIZE = 1 << 16,
	END_OF_MEMORIES = 0x860000,
};

/* Of the symbols with the variable's low bits, the only one, or else the only one with its name. */
static void widen(const struct d2c_symtab *table, const struct d2c_map *objects, const char *name,
		  struct d2c_definition *variable)
{
	unsigned best = 0, rivals = 0;

	for (uint64_t address = variable->address; address < END_OF_MEMORIES;
	     address += BANK_SIZE) {
		uint32_t index = d2c_map_get(objects, address);
		unsigned fit = index ? 1 + !!strstr(d2c_symtab_get(table, index).name, name) : 0;

		if (fit > best) {
			variable->address = address;
			best = fit;
			rivals = 0;
		} else if (fit && fit == best) {
			rivals++;
		}
	}
	if (rivals)
		variable->flags &= ~(uint32_t)D2C_HAS_ADDRESS;
}

bool d2c_symbols_widen_addresses(const struct d2c_symbols *symbols, d2c_definition_list *variables,
				 const struct d2c_names *names, struct d2c_error *err)
{
	struct d2c_map objects = { 0 }; /* by address */
	bool ok = true;

	if (symbols->object->machine != EM_AVR || symbols->object->type == ET_REL)
		return true;
	for (uint32_t i = 1; ok && i < symbols->table.count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(&symbols->table, i);

		ok = symbol.type != STT_OBJECT || d2c_map_set(&objects, symbol.address, i);
	}
	for (size_t i = 0; ok && i < variables->count; i++) {
		struct d2c_definition *variable = &variables->at[i];

		/* A linker leaves address 0 to what it has discarded. */
		if (variable->address && variable->address < BANK_SIZE)
			widen(&symbols->table, &objects, d2c_names_text(names, variable->name),
			      variable);
	}
	d2c_map_free(&objects);
	return ok || d2c_fail_memory(err);
}
