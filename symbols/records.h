/* What the writers of FUNC and VAR records share. */
#pragma once

#include "symbols/index.h"

struct d2c_recorder {
	const struct d2c_symbols *symbols;
	struct d2c_record_options options; /* its `rules` is not D2C_RULES_AUTO */
	struct d2c_graph *graph;
	struct d2c_losses *losses;
};

/* The entry that the definition at `index` won, or NULL. */
static inline const struct d2c_symbol_entry *d2c_entry_won(const struct d2c_symbols *symbols,
							   const uint32_t *entry_ids, size_t index)
{
	const struct d2c_symbol_entry *entry = &symbols->entries.at[entry_ids[index]];

	return entry_ids[index] && entry->definition == index ? entry : NULL;
}

/* Adds a FUNC or VAR of that type and linkage, named as its symbol is, with its DECL_TAGs. */
d2c_id d2c_add_definition(const struct d2c_recorder *recorder,
			  const struct d2c_definition *definition,
			  const struct d2c_symbol_entry *entry, d2c_id type, bool is_global);
void d2c_add_functions(const struct d2c_recorder *recorder);
/* False without memory. */
bool d2c_add_variables(const struct d2c_recorder *recorder);
