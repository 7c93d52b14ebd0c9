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

static struct d2c_stem stem_of(const struct matching *matching, d2c_name name)
{
	return d2c_stem_of(d2c_graph_text(matching->symbols->graph, name), matching->is_function);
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
		return entries[family].form == D2C_FORM_PLAIN ? family : 0;
	id = d2c_find_in_file(symbols, family, "");
	return id ? id : d2c_find_in_file(symbols, family, file);
}

/* `stem` is that of the definition's name. */
static void match_one(const struct matching *matching, uint32_t index, const struct d2c_stem *stem)
{
	const struct d2c_definition *definition = &matching->list->at[index];
	bool has_address = definition->flags & D2C_HAS_ADDRESS;
	uint32_t family = d2c_find_family(matching->symbols, stem);

	if (has_address)
		claim_by_address(matching, index, family);
	if (definition->linkage_name) {
		struct d2c_stem linkage = stem_of(matching, definition->linkage_name);

		family = d2c_find_family(matching->symbols, &linkage);
		if (has_address)
			claim_by_address(matching, index, family);
	}
	/* Left are code that was folded into its equal, overridden or split, and thread-local data.
	 */
	if (family && !matching->entry_ids[index] && !(definition->flags & D2C_FUNCTION_LOCAL))
		claim(matching, index, find_by_name(matching->symbols, family, definition),
		      D2C_BY_NAME);
}

static void match_batch(const struct matching *matching, uint32_t first, uint32_t count)
{
	const struct d2c_definition *definitions = matching->list->at + first;
	struct d2c_stem stems[D2C_LOOKUP_BATCH];

	for (uint32_t i = 0; i < count; i++)
		__builtin_prefetch(d2c_graph_text(matching->symbols->graph, definitions[i].name));
	for (uint32_t i = 0; i < count; i++)
		stems[i] = stem_of(matching, definitions[i].name);
	d2c_prefetch_families(matching->symbols, stems, count);
	for (uint32_t i = 0; i < count; i++)
		match_one(matching, first + i, &stems[i]);
}

static bool match(struct d2c_symbols *symbols, const d2c_definition_list *list, bool is_function,
		  uint32_t **entry_ids)
{
	struct matching matching = { symbols, list, is_function,
				     calloc(list->count + 1, sizeof(**entry_ids)) };

	*entry_ids = matching.entry_ids;
	if (!matching.entry_ids)
		return false;
	for (uint32_t first = 0; first < list->count; first += D2C_LOOKUP_BATCH)
		match_batch(&matching, first,
			    (uint32_t)D2C_MIN(list->count - first, D2C_LOOKUP_BATCH));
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
