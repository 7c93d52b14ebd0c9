/* Each definition claims the entry that it belongs to; the better evidence wins. */
#include "symbols/index.h"
#include "symbols/trust.h"

#include <stdlib.h>
#include <string.h>

/* Either the functions or the variables. */
struct matching {
	struct d2c_symbols *symbols;
	const d2c_definition_list *list;
	bool is_function;
	uint32_t *entry_ids;
};

static uint32_t family_of(const struct matching *matching, d2c_name name)
{
	struct d2c_stem stem;

	if (!name)
		return 0;
	stem = d2c_stem_of(d2c_graph_text(matching->symbols->graph, name), matching->is_function);
	return d2c_find_family(matching->symbols, &stem);
}

static void claim(const struct matching *matching, uint32_t index, uint32_t id,
		  enum d2c_evidence evidence)
{
	struct d2c_symbol_entry *entry = &matching->symbols->entries.at[id];
	const struct d2c_definition *definitions = matching->list->at;

	if (!id)
		return;
	if (!matching->entry_ids[index])
		matching->entry_ids[index] = id;
	if (definitions[index].flags & D2C_ASSEMBLY)
		evidence = D2C_BY_ASSEMBLER;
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
	return basename(d2c_graph_text(symbols->graph, all->unit_names.at[definition->unit]));
}

static void claim_by_address(const struct matching *matching, uint32_t index, d2c_name name)
{
	const struct d2c_symbols *symbols = matching->symbols;
	const struct d2c_definition *definition = &matching->list->at[index];
	uint32_t id = d2c_find_at_address(symbols, family_of(matching, name), definition->address);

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
		return entries[family].form == D2C_FORM_PLAIN ? family : 0;
	id = d2c_find_in_file(symbols, family, "");
	return id ? id : d2c_find_in_file(symbols, family, file);
}

/* For code that was folded into its equal, overridden or split, and for thread-local data. */
static void claim_by_name(const struct matching *matching, uint32_t index)
{
	const struct d2c_definition *definition = &matching->list->at[index];
	uint32_t family;

	if (definition->flags & D2C_FUNCTION_LOCAL)
		return;
	family = family_of(matching,
			   definition->linkage_name ? definition->linkage_name : definition->name);
	if (family)
		claim(matching, index, find_by_name(matching->symbols, family, definition),
		      D2C_BY_NAME);
}

static bool match(struct d2c_symbols *symbols, const d2c_definition_list *list, bool is_function,
		  uint32_t **entry_ids)
{
	struct matching matching = { symbols, list, is_function,
				     calloc(list->count + 1, sizeof(**entry_ids)) };

	*entry_ids = matching.entry_ids;
	if (!matching.entry_ids)
		return false;
	for (uint32_t index = 0; index < list->count; index++) {
		const struct d2c_definition *definition = &list->at[index];

		if (definition->flags & D2C_HAS_ADDRESS) {
			claim_by_address(&matching, index, definition->name);
			claim_by_address(&matching, index, definition->linkage_name);
		}
		if (!matching.entry_ids[index])
			claim_by_name(&matching, index);
	}
	return true;
}

bool d2c_symbols_match(struct d2c_symbols *symbols, const struct d2c_definitions *definitions,
		       const struct d2c_graph *graph, struct d2c_error *err)
{
	symbols->definitions = definitions;
	symbols->graph = graph;
	if (!match(symbols, &definitions->functions, true, &symbols->function_entries) ||
	    !match(symbols, &definitions->variables, false, &symbols->variable_entries))
		return d2c_fail_memory(err);
	return true;
}
