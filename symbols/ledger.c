#include "symbols/ledger.h"

#include <stdlib.h>

bool d2c_ledger_open(struct d2c_ledger *ledger, const struct d2c_symbols *symbols,
		     const struct d2c_symtab *table, struct d2c_accounts accounts)
{
	*ledger = (struct d2c_ledger){ symbols, table, .accounts = accounts };
	if (!accounts.untyped || !accounts.lists_untyped)
		return true;
	ledger->is_settled = calloc((size_t)table->count + 1, sizeof(*ledger->is_settled));
	return ledger->is_settled != NULL;
}

void d2c_ledger_type(struct d2c_ledger *ledger, uint32_t index)
{
	ledger->typed_or_lost++;
	if (ledger->is_settled)
		ledger->is_settled[index] = true;
}

void d2c_ledger_lose(struct d2c_ledger *ledger, uint32_t index, const char *reason)
{
	d2c_ledger_type(ledger, index);
	d2c_losses_add(ledger->accounts.losses, reason, "%s",
		       d2c_symtab_get(ledger->table, index).name);
}

void d2c_ledger_pass_over(struct d2c_ledger *ledger, uint32_t index, const char *reason)
{
	if (!ledger->is_settled)
		return;
	ledger->is_settled[index] = true;
	d2c_losses_add(&ledger->accounts.untyped->list, reason, "%s",
		       d2c_symtab_get(ledger->table, index).name);
}

/* In a linked file, thread-local offsets may equal addresses. */
static uint64_t place_key(uint64_t address, bool is_thread_local)
{
	return address << 1 | is_thread_local;
}

/* A linker leaves address 0 to what it has discarded. */
static bool add_defined_places(struct d2c_map *places, const d2c_definition_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct d2c_definition *definition = &list->at[i];
		uint64_t key = place_key(definition->address, definition->flags & D2C_THREAD_LOCAL);

		if (definition->flags & D2C_HAS_ADDRESS && definition->address &&
		    !d2c_map_set(places, key, true))
			return false;
	}
	return true;
}

/* Where the DWARF has something, under any name. */
static bool find_described_places(const struct d2c_symbols *symbols, struct d2c_map *places)
{
	for (size_t id = 1; id < symbols->entries.count; id++) {
		struct d2c_symbol symbol;

		if (symbols->entries.at[id].evidence == D2C_UNCLAIMED)
			continue;
		symbol = d2c_symtab_get(&symbols->table, symbols->entries.at[id].symbol);
		if (!d2c_map_set(places, place_key(symbol.address, symbol.type == STT_TLS), true))
			return false;
	}
	return add_defined_places(places, &symbols->definitions->functions) &&
	       add_defined_places(places, &symbols->definitions->variables);
}

static const char *explain(const struct d2c_symbols *symbols, const struct d2c_map *described,
			   const struct d2c_symbol *symbol)
{
	struct d2c_stem stem = d2c_stem_of(symbol->name, symbol->type == STT_FUNC);

	if (symbol->type == STT_GNU_IFUNC)
		return "indirect functions, whose code is chosen at run time";
	if (d2c_symbol_role(&stem) == D2C_ROLE_FRAGMENT)
		return "pieces of functions";
	if (d2c_map_get(described, place_key(symbol->address, symbol->type == STT_TLS)))
		return "aliases of what the DWARF has under another name";
	if (symbols->entries.at[d2c_find_family(symbols, &stem)].is_named_in_dwarf)
		return "symbols that no definition of their name fits";
	return "symbols that no converted unit locates";
}

static bool list_the_rest(struct d2c_ledger *ledger)
{
	struct d2c_map described = { 0 };
	bool ok = find_described_places(ledger->symbols, &described);

	for (uint32_t index = 1; ok && index < ledger->table->count; index++) {
		struct d2c_symbol symbol = d2c_symtab_get(ledger->table, index);

		if (!ledger->is_settled[index] && d2c_is_code_or_data(&symbol))
			d2c_ledger_pass_over(ledger, index,
					     explain(ledger->symbols, &described, &symbol));
	}
	d2c_map_free(&described);
	return ok && !ledger->accounts.untyped->list.failed;
}

static size_t count_code_and_data(const struct d2c_ledger *ledger)
{
	size_t count = 0;

	if (ledger->table->section == ledger->symbols->table.section)
		return ledger->symbols->code_and_data_count;
	for (uint32_t index = 1; index < ledger->table->count; index++) {
		struct d2c_symbol symbol = d2c_symtab_get(ledger->table, index);

		count += d2c_is_code_or_data(&symbol);
	}
	return count;
}

bool d2c_ledger_close(struct d2c_ledger *ledger)
{
	bool ok = !ledger->is_settled || list_the_rest(ledger);

	if (ledger->accounts.untyped)
		ledger->accounts.untyped->count +=
			count_code_and_data(ledger) - ledger->typed_or_lost;
	free(ledger->is_settled);
	return ok;
}
