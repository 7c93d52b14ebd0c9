/*
 * A container's types, made fit to be written again.
 *
 * - Of a child's parent they include only what the child's own types reach.
 * - As from DWARF, a prototype that only functions have is flagged D2C_SIGNATURE.
 */
#pragma once

#include "converter/load/types.h"
#include "symbols/symbols.h"

/* As d2c_types_of_source(), and `options->records` chooses among variables and tags. */
bool d2c_own_types_of_source(struct d2c_source *source, const struct d2c_load_options *options,
			     struct d2c_types **out, struct d2c_error *err);

/* Counts the functions and variables that `types` lacks, since nothing in the source names them. */
void d2c_account_for_nameless(const struct d2c_source *source, const struct d2c_types *types,
			      struct d2c_losses *losses);

/* Fills `symbols`, of which only the table is set: any symbol table of the object, or none. */
bool d2c_stored_types_of_slots(const struct d2c_types *types, struct d2c_symbol_types *symbols,
			       struct d2c_accounts accounts, struct d2c_error *err);
/* Counts the functions and variables of which no slot with a type has the name. */
bool d2c_account_for_slotless(const struct d2c_graph *graph, const struct d2c_symbol_types *symbols,
			      struct d2c_losses *losses, struct d2c_error *err);
