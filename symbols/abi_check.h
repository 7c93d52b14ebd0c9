/* Whether a symbol's code or data is still what its source says it is. */
#pragma once

#include "symbols/index.h"

/*
 * Why the definition's prototype is not that of its entry's code, as the reason of a loss; NULL
 * if it is. `entry` is NULL for a function without a symbol. `rules` is not D2C_RULES_AUTO.
 */
const char *d2c_check_prototype(const struct d2c_symbols *symbols,
				const struct d2c_definition *function,
				const struct d2c_symbol_entry *entry, enum d2c_symbol_rules rules);
/* The same for a variable whose type has that size, and its symbol. */
const char *d2c_check_variable(const struct d2c_symbols *symbols,
			       const struct d2c_definition *variable,
			       const struct d2c_symbol_entry *entry,
			       const struct d2c_symbol *symbol, uint64_t type_size);

/* Whether C would spell the types alike, but for parameters' names and their own qualifiers. */
bool d2c_types_agree(const struct d2c_graph *graph, d2c_id a, d2c_id b);
