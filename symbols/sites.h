/* The records of inline sites. Private to symbols/. */
#pragma once

#include "symbols/index.h"

/*
 * Appends the records of the sites that the definitions hold. The graph has those of the symbols
 * already. `rules` is not D2C_RULES_AUTO. False without memory.
 */
bool d2c_add_site_records(const struct d2c_symbols *symbols, enum d2c_symbol_rules rules,
			  struct d2c_graph *graph, struct d2c_losses *losses);
