/*
 * The accounts of one symbol table, in one format. Private to symbols/.
 *
 * - Each defined function or data symbol ends up typed, as a loss, or among the untyped.
 * - A symbol is settled at most once. Closing explains those that are not.
 * - Unless the untyped are to be listed, the ledger only counts.
 */
#pragma once

#include "symbols/index.h"

#define D2C_VOID_VARIABLES "variables of type void"

struct d2c_ledger {
	const struct d2c_symbols *symbols;
	const struct d2c_symtab *table;
	struct d2c_accounts accounts;
	size_t typed_or_lost;
	bool *is_settled; /* by symbol; NULL unless the untyped are listed */
};

/* False without memory. Close it in either case. */
bool d2c_ledger_open(struct d2c_ledger *ledger, const struct d2c_symbols *symbols,
		     const struct d2c_symtab *table, struct d2c_accounts accounts);
/* False without memory. */
bool d2c_ledger_close(struct d2c_ledger *ledger);

/* Each of these settles the symbol of that index. */
void d2c_ledger_type(struct d2c_ledger *ledger, uint32_t index);
/* The DWARF gives it a type that cannot be trusted. */
void d2c_ledger_lose(struct d2c_ledger *ledger, uint32_t index, const char *reason);
/* It is not meant to have a type. */
void d2c_ledger_pass_over(struct d2c_ledger *ledger, uint32_t index, const char *reason);
