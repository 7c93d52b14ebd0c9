/* Each definition claims the entry that it belongs to; the better evidence wins. */
#include "support/texts.h"
#include "symbols/abi_check.h"
#include "symbols/index.h"

#include <string.h>

/* Either the functions or the variables. */
struct matching {
	struct d2c_symbols *symbols;
	const d2c_definition_list *list;
	bool is_function;
	uint32_t *entry_ids; /* at first the family of each definition's name */
};

static void claim(const struct matching *matching, uint32_t index, uint32_t id,
		  enum d2c_evidence evidence)
{
	struct d2c_symbol_entry *entry = &matching->symbols->entries.at[id];
	const struct d2c_definition *definitions = matching->list->at;

	if (!id)
		return;
	if (!matching->entry_ids[index])
		matching->entry_ids[index] = id;
	if (definitions[index].flags & (D2C_ASSEMBLY | D2C_UNTYPED))
		evidence = D2C_WITHOUT_TYPES;
	if (evidence > entry->evidence) {
		entry->evidence = (uint8_t)evidence;
		entry->definition = index;
		entry->is_disputed = false;
	} else if (evidence == entry->evidence &&
		   !d2c_types_agree(matching->symbols->graph, definitions[index].type,
				    definitions[entry->definition].type)) {
		entry->is_disputed = true;
	}
}

static const char *source_file_of(const struct d2c_symbols *symbols,
				  const struct d2c_definition *definition)
{
	const struct d2c_definitions *all = symbols->definitions;

	if (definition->unit >= all->unit_names.count)
		return "";
	return d2c_base_name(d2c_graph_text(symbols->graph, all->unit_names.at[definition->unit]));
}

static void claim_by_address(const struct matching *matching, uint32_t index, uint32_t family)
{
	const struct d2c_symbols *symbols = matching->symbols;
	const struct d2c_definition *definition = &matching->list->at[index];
	uint32_t id = d2c_find_at_address(symbols, family, definition->address);

	/* A linker also leaves address 0 to what it discards, so there the file must agree too. */
	if (!definition->address && !(definition->flags & D2C_EXTERNAL) &&
	    symbols->entries.at[id].file &&
	    strcmp(d2c_entry_file(symbols, &symbols->entries.at[id]),
		   source_file_of(symbols, definition)) != 0)
		return;
	claim(matching, index, id, D2C_BY_ADDRESS);
}

static uint32_t find_by_name(const struct d2c_symbols *symbols, uint32_t family,
			     const struct d2c_definition *definition)
{
	const struct d2c_symbol_entry *entries = symbols->entries.at;
	const char *file = source_file_of(symbols, definition);
	uint32_t id;

	if (!(definition->flags & D2C_EXTERNAL)) {
		id = d2c_find_in_file(symbols, family, symbols->has_file_symbols ? file : "");
		return entries[id].is_local ? id : 0;
	}
	/* A linker may have made the symbol local, and put it with any file or with none. */
	if (!entries[family].has_namesakes)
		return entries[family].role == D2C_ROLE_PLAIN ? family : 0;
	id = d2c_find_in_file(symbols, family, "");
	return id ? id : d2c_find_in_file(symbols, family, file);
}

static void claim_by_name(const struct matching *matching, uint32_t index, uint32_t family)
{
	const struct d2c_symbols *symbols = matching->symbols;
	const struct d2c_definition *definition = &matching->list->at[index];
	uint32_t id = find_by_name(symbols, family, definition);

	if (!(definition->flags & D2C_THREAD_LOCAL) ||
	    d2c_symtab_get(&symbols->table, symbols->entries.at[id].symbol).type == STT_TLS)
		claim(matching, index, id, D2C_BY_NAME);
}

static void match_one(const struct matching *matching, uint32_t index)
{
	const struct d2c_definition *definition = &matching->list->at[index];
	bool has_address = definition->flags & D2C_HAS_ADDRESS;
	uint32_t family = matching->entry_ids[index];

	matching->entry_ids[index] = 0;
	if (has_address)
		claim_by_address(matching, index, family);
	if (definition->linkage_name) {
		struct d2c_stem linkage = d2c_stem_of(
			d2c_graph_text(matching->symbols->graph, definition->linkage_name),
			matching->is_function);

		family = d2c_find_family(matching->symbols, &linkage);
		if (has_address)
			claim_by_address(matching, index, family);
	}
	if (!family)
		return;
	matching->symbols->entries.at[family].is_named_in_dwarf = true;
	/* What is left is code that was folded, overridden or split, and data without an address.
	 */
	if (!matching->entry_ids[index] && !(definition->flags & D2C_FUNCTION_LOCAL))
		claim_by_name(matching, index, family);
}

static void match(const struct matching *matching)
{
	size_t count = matching->list->count;

	for (uint32_t index = 0; index < count; index++) {
		d2c_prefetch_entry(matching->symbols, matching->entry_ids, index, count);
		match_one(matching, index);
	}
}

/*
 * The type of a variable of that many bytes: `id`, unless it is an array without a length. gcc
 * gives none to an array that is declared as `x[]` and completed later.
 */
static d2c_id bounded(struct d2c_graph *graph, d2c_id id, uint64_t bytes)
{
	struct d2c_type outer = *d2c_graph_type(graph, id);
	bool is_qualified = d2c_is_qualifier(outer.kind);
	struct d2c_type array = is_qualified ? *d2c_graph_type(graph, outer.ref) : outer;
	uint64_t element;

	if (array.kind != D2C_ARRAY || array.size)
		return id;
	element = d2c_graph_size_of(graph, array.ref);
	if (!bytes || !element || bytes % element)
		return id;
	array.size = bytes / element;
	outer.ref = d2c_graph_add(graph, &array, NULL);
	return is_qualified ? d2c_graph_add(graph, &outer, NULL) : outer.ref;
}

static void bound_arrays(const struct d2c_symbols *symbols, d2c_definition_list *variables,
			 struct d2c_graph *graph)
{
	for (size_t i = 0; i < variables->count; i++) {
		const struct d2c_symbol_entry *entry;

		if (d2c_graph_size_of(graph, variables->at[i].type))
			continue;
		entry = &symbols->entries.at[symbols->variable_entries[i]];
		if (entry->evidence == D2C_BY_ADDRESS)
			variables->at[i].type =
				bounded(graph, variables->at[i].type,
					d2c_symtab_get(&symbols->table, entry->symbol).size);
	}
}

bool d2c_symbols_match(struct d2c_symbols *symbols, struct d2c_definitions *definitions,
		       struct d2c_graph *graph, struct d2c_error *err)
{
	symbols->graph = graph;
	match(&(struct matching){ symbols, &definitions->functions, true,
				  symbols->function_entries });
	match(&(struct matching){ symbols, &definitions->variables, false,
				  symbols->variable_entries });
	bound_arrays(symbols, &definitions->variables, graph);
	return d2c_graph_ok(graph, err);
}
