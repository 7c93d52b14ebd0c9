/* A type for each symbol that has a slot in CTF. */
#include "object/slots.h"
#include "support/hash.h"
#include "symbols/abi_check.h"
#include "symbols/ledger.h"

#include <stdlib.h>

/* What lies at an address. An alias of a variable also has its size; a function's is 0 here. */
struct place {
	uint64_t address, size;
	d2c_id type; /* 0 if it is unknown, or if several lie here */
	enum d2c_evidence evidence;
};

struct places {
	D2C_ARRAY(struct place) list;
	struct d2c_table index; /* of positions in the list, plus 1 */
};

static struct place *find_place(const struct places *places, uint64_t address, uint64_t size,
				struct d2c_probe *probe)
{
	uint32_t id;

	*probe = d2c_table_probe(&places->index,
				 d2c_hash_finish(d2c_hash_step(d2c_hash_step(0, address), size)));
	while ((id = d2c_probe_next(probe)))
		if (places->list.at[id - 1].address == address &&
		    places->list.at[id - 1].size == size)
			return &places->list.at[id - 1];
	return NULL;
}

/* Room has been reserved. */
static void add_place(struct places *places, const struct d2c_graph *graph, struct place place)
{
	struct d2c_probe probe;
	struct place *known = find_place(places, place.address, place.size, &probe);

	if (!known) {
		places->list.at[places->list.count++] = place;
		d2c_table_insert(&places->index, &probe, (uint32_t)places->list.count);
	} else if (place.evidence > known->evidence) {
		*known = place;
	} else if (place.evidence == known->evidence &&
		   !d2c_types_agree(graph, known->type, place.type)) {
		known->type = 0;
	}
}

static d2c_id type_without_symbol(const struct d2c_symbols *symbols,
				  const struct d2c_definition *function)
{
	return d2c_check_prototype(symbols, function, NULL, D2C_RULES_EXACT) ? 0 : function->type;
}

static const struct d2c_definition *definition_of(const struct d2c_symbols *symbols,
						  const struct d2c_symbol_entry *entry)
{
	const struct d2c_definitions *all = symbols->definitions;

	return &(entry->is_function ? all->functions.at : all->variables.at)[entry->definition];
}

/* Why a claimed entry loses its type, or NULL. `symbol` is one of its symbols. */
static const char *check_entry(const struct d2c_symbols *symbols,
			       const struct d2c_symbol_entry *entry,
			       const struct d2c_symbol *symbol)
{
	const struct d2c_definition *definition = definition_of(symbols, entry);

	if (entry->is_function)
		return d2c_check_prototype(symbols, definition, entry, D2C_RULES_EXACT);
	return d2c_check_variable(symbols, definition, entry, symbol,
				  d2c_graph_size_of(symbols->graph, definition->type));
}

/* A linker leaves address 0 to what it has discarded. */
static bool lies_without_symbol(const struct d2c_definition *definition, uint32_t entry_id)
{
	return !entry_id && definition->flags & D2C_HAS_ADDRESS && definition->address &&
	       !(definition->flags &
		 (D2C_THREAD_LOCAL | D2C_COMPUTED | D2C_ASSEMBLY | D2C_UNTYPED));
}

static void add_unnamed_places(struct places *places, const struct d2c_symbols *symbols)
{
	const struct d2c_definitions *all = symbols->definitions;
	const struct d2c_graph *graph = symbols->graph;

	for (size_t i = 0; i < all->functions.count; i++) {
		const struct d2c_definition *function = &all->functions.at[i];

		if (lies_without_symbol(function, symbols->function_entries[i]))
			add_place(places, graph,
				  (struct place){ function->address, 0,
						  type_without_symbol(symbols, function),
						  D2C_BY_ADDRESS });
	}
	for (size_t i = 0; i < all->variables.count; i++) {
		const struct d2c_definition *variable = &all->variables.at[i];
		struct place place = { variable->address, 0, variable->type, D2C_BY_ADDRESS };

		if (!lies_without_symbol(variable, symbols->variable_entries[i]))
			continue;
		place.size = d2c_graph_size_of(graph, variable->type);
		if (place.size)
			add_place(places, graph, place);
	}
}

/* Gives each entry its type, and notes what lies where. */
static bool index_places(const struct d2c_symbols *symbols, d2c_id *entry_types,
			 struct places *places)
{
	const struct d2c_definitions *all = symbols->definitions;
	/* A definition claims two entries at most, and the second lies where the first does. */
	size_t most = all->functions.count + all->variables.count;

	if (!D2C_RESERVE(&places->list, most) || !d2c_table_reserve(&places->index, most))
		return false;
	for (size_t id = 1; id < symbols->entries.count; id++) {
		const struct d2c_symbol_entry *entry = &symbols->entries.at[id];
		struct d2c_symbol symbol = { 0 };

		if (entry->evidence <= D2C_WITHOUT_TYPES)
			continue;
		if (!entry->is_function)
			symbol = d2c_symtab_get(&symbols->table, entry->symbol);
		if (!check_entry(symbols, entry, &symbol))
			entry_types[id] = definition_of(symbols, entry)->type;
		if (!entry->is_function && (!symbol.size || symbol.type == STT_TLS))
			continue;
		add_place(places, symbols->graph,
			  (struct place){ entry->address, symbol.size, entry_types[id],
					  entry->evidence });
	}
	add_unnamed_places(places, symbols);
	return true;
}

static uint32_t entry_of(const struct d2c_symbols *symbols, const struct d2c_symtab *table,
			 uint32_t index, const struct d2c_symbol *symbol)
{
	struct d2c_stem stem;

	if (table->section == symbols->table.section)
		return symbols->entry_of_symbol[index];
	stem = d2c_stem_of(symbol->name, symbol->type == STT_FUNC);
	return d2c_find_at_address(symbols, d2c_find_family(symbols, &stem), symbol->address);
}

static d2c_id type_of_alias(const struct places *places, const struct d2c_symbol *symbol)
{
	bool is_function = symbol->type == STT_FUNC;
	const struct place *place;
	struct d2c_probe probe;
	struct d2c_stem stem;

	if (!is_function && !symbol->size)
		return 0;
	place = find_place(places, symbol->address, is_function ? 0 : symbol->size, &probe);
	if (!place)
		return 0;
	stem = d2c_stem_of(symbol->name, is_function);
	return d2c_symbol_role(&stem) < D2C_ROLE_CLONE ? place->type : 0;
}

/* The slot of a claimed entry has no type. */
static void account_for_entry(struct d2c_ledger *ledger, uint32_t index,
			      const struct d2c_symbol_entry *entry)
{
	const struct d2c_symbols *symbols = ledger->symbols;
	struct d2c_symbol symbol = d2c_symtab_get(&symbols->table, entry->symbol);
	const char *reason = check_entry(symbols, entry, &symbol);

	if (reason)
		d2c_ledger_lose(ledger, index, reason);
	else
		d2c_ledger_pass_over(ledger, index, D2C_VOID_VARIABLES);
}

bool d2c_symbols_slot_types(const struct d2c_symbols *symbols, const struct d2c_symtab *table,
			    d2c_id *types, struct d2c_accounts accounts, struct d2c_error *err)
{
	d2c_id *entry_types = calloc(symbols->entries.count, sizeof(*entry_types));
	struct places places = { 0 };
	struct d2c_ledger ledger;
	bool ok = d2c_ledger_open(&ledger, symbols, table, accounts) && entry_types &&
		  index_places(symbols, entry_types, &places);

	for (uint32_t index = 1; ok && index < table->count; index++) {
		struct d2c_symbol symbol = d2c_symtab_get(table, index);
		const struct d2c_symbol_entry *entry;
		uint32_t id;

		if (!d2c_has_slot(&symbol)) {
			if (d2c_is_code_or_data(&symbol))
				d2c_ledger_pass_over(&ledger, index,
						     "symbols of a kind that has no slot");
			continue;
		}
		id = entry_of(symbols, table, index, &symbol);
		entry = &symbols->entries.at[id];
		/* A function of its own, even one without types, is no alias of what it is folded
		 * into. */
		*types = entry->evidence != D2C_UNCLAIMED && !entry->is_disputed
				 ? entry_types[id]
				 : type_of_alias(&places, &symbol);
		if (*types++)
			d2c_ledger_type(&ledger, index);
		else if (entry->evidence != D2C_UNCLAIMED)
			account_for_entry(&ledger, index, entry);
	}
	ok = d2c_ledger_close(&ledger) && ok;
	free(entry_types);
	free(places.list.at);
	d2c_table_free(&places.index);
	return ok || d2c_fail_memory(err);
}
