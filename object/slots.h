/*
 * Which ELF symbols have a slot in a CTF container. Slots are positional: the object section has
 * one for each such object and the function section one for each such function, in table order.
 */
#pragma once

#include "object/symtab.h"
#include "support/array.h"

#include <string.h>

struct d2c_slot {
	uint32_t symbol; /* its index in the table */
	bool is_function;
};

typedef D2C_ARRAY(struct d2c_slot) d2c_slots;

static inline bool d2c_has_slot(const struct d2c_symbol *symbol)
{
	if (symbol->type != STT_OBJECT && symbol->type != STT_FUNC)
		return false;
	if (symbol->raw_section == SHN_UNDEF || !symbol->name_offset)
		return false;
	if (symbol->type == STT_OBJECT && symbol->raw_section == SHN_ABS && !symbol->value)
		return false;
	/* The illumos linker brackets local symbols with these two. */
	return strcmp(symbol->name, "_START_") != 0 && strcmp(symbol->name, "_END_") != 0;
}

/* Appends the table's slots, in its order. The caller frees slots->at, even on failure. */
static inline bool d2c_list_slots(const struct d2c_symtab *table, d2c_slots *slots,
				  struct d2c_error *err)
{
	if (!D2C_RESERVE(slots, slots->count + table->count))
		return d2c_fail_memory(err);
	for (uint32_t index = 1; index < table->count; index++) {
		struct d2c_symbol symbol = d2c_symtab_get(table, index);

		if (d2c_has_slot(&symbol))
			slots->at[slots->count++] =
				(struct d2c_slot){ index, symbol.type == STT_FUNC };
	}
	return true;
}
