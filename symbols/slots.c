/* A type for each symbol that has a slot in CTF. */
#include "object/slots.h"
#include "support/hash.h"
#include "symbols/abi_check.h"
#include "symbols/index.h"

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

static d2c_id type_of_function(const struct d2c_symbols *symbols,
			       const struct d2c_definition *function,
			       const struct d2c_symbol_entry *entry)
{
	return d2c_check_prototype(symbols, function, entry, D2C_RULES_EXACT) ? 0 : function->type;
}

/* The entry is a claimed one, and `symbol` one of its symbols. */
static d2c_id type_of_entry(const struct d2c_symbols *symbols, const struct d2c_symbol_entry *entry,
			    const struct d2c_symbol *symbol)
{
	const struct d2c_definitions *all = symbols->definitions;
	const struct d2c_definition *variable;
	uint64_t size;

	if (entry->is_function)
		return type_of_function(symbols, &all->functions.at[entry->definition], entry);
	variable = &all->variables.at[entry->definition];
	size = d2c_graph_size_of(symbols->graph, variable->type);
	return d2c_check_variable(variable, entry, symbol, size) ? 0 : variable->type;
}

/* A linker leaves address 0 to what it has discarded. */
static bool lies_without_symbol(const struct d2c_definition *definition, uint32_t entry_id)
{
	return !entry_id && definition->flags & D2C_HAS_ADDRESS && definition->address &&
	       !(definition->flags & (D2C_THREAD_LOCAL | D2C_ASSEMBLY | D2C_UNTYPED));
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
						  type_of_function(symbols, function, NULL),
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
		entry_types[id] = type_of_entry(symbols, entry, &symbol);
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

bool d2c_symbols_slot_types(const struct d2c_symbols *symbols, const struct d2c_symtab *table,
			    d2c_id *types, struct d2c_error *err)
{
	d2c_id *entry_types = calloc(symbols->entries.count, sizeof(*entry_types));
	struct places places = { 0 };
	bool ok = entry_types && index_places(symbols, entry_types, &places);

	for (uint32_t index = 1; ok && index < table->count; index++) {
		struct d2c_symbol symbol = d2c_symtab_get(table, index);
		const struct d2c_symbol_entry *entry;
		uint32_t id;

		if (!d2c_has_slot(&symbol))
			continue;
		id = entry_of(symbols, table, index, &symbol);
		entry = &symbols->entries.at[id];
		/* A function of its own, even one without types, is no alias of what it is folded
		 * into. */
		*types++ = entry->evidence != D2C_UNCLAIMED && !entry->is_disputed
				   ? entry_types[id]
				   : type_of_alias(&places, &symbol);
	}
	free(entry_types);
	free(places.list.at);
	d2c_table_free(&places.index);
	return ok || d2c_fail_memory(err);
}
