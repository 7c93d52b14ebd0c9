/* Each definition claims the entry that it belongs to; the better evidence wins. */
#include "support/texts.h"
#include "symbols/abi_check.h"
#include "symbols/index.h"

#include <stdlib.h>
#include <string.h>

/* Either the functions or the variables. */
struct matching {
	struct d2c_symbols *symbols;
	const struct d2c_definitions *definitions;
	const struct d2c_names *names;
	const d2c_definition_list *list;
	bool is_function;
	uint32_t *entry_ids;
	bool failed; /* for want of memory */
};

static void claim(struct matching *matching, uint32_t index, uint32_t id,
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
	} else if (evidence == entry->evidence) {
		matching->failed |= !D2C_PUSH(&matching->symbols->ties[matching->is_function],
					      (struct d2c_tie){ id, index, evidence });
	}
}

static const char *source_file_of(const struct matching *matching,
				  const struct d2c_definition *definition)
{
	const struct d2c_definitions *all = matching->definitions;

	if (definition->unit >= all->unit_names.count)
		return "";
	return d2c_base_name(d2c_names_text(matching->names, all->unit_names.at[definition->unit]));
}

static void claim_by_address(struct matching *matching, uint32_t index, uint32_t family)
{
	const struct d2c_symbols *symbols = matching->symbols;
	const struct d2c_definition *definition = &matching->list->at[index];
	uint32_t id = d2c_find_at_address(symbols, family, definition->address);

	/* A linker also leaves address 0 to what it discards, so there the file must agree too. */
	if (!definition->address && !(definition->flags & D2C_EXTERNAL) &&
	    symbols->entries.at[id].file &&
	    strcmp(d2c_entry_file(symbols, &symbols->entries.at[id]),
		   source_file_of(matching, definition)) != 0)
		return;
	claim(matching, index, id, D2C_BY_ADDRESS);
}

static uint32_t find_by_name(const struct matching *matching, uint32_t family,
			     const struct d2c_definition *definition)
{
	const struct d2c_symbols *symbols = matching->symbols;
	const struct d2c_symbol_entry *entries = symbols->entries.at;
	const char *file = source_file_of(matching, definition);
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

static void claim_by_name(struct matching *matching, uint32_t index, uint32_t family)
{
	const struct d2c_symbols *symbols = matching->symbols;
	const struct d2c_definition *definition = &matching->list->at[index];
	uint32_t id = find_by_name(matching, family, definition);

	if (!(definition->flags & D2C_THREAD_LOCAL) ||
	    d2c_symtab_get(&symbols->table, symbols->entries.at[id].symbol).type == STT_TLS)
		claim(matching, index, id, D2C_BY_NAME);
}

/* `family` is that of the definition's name. */
static void match_one(struct matching *matching, uint32_t index, uint32_t family)
{
	const struct d2c_definition *definition = &matching->list->at[index];
	bool has_address = definition->flags & D2C_HAS_ADDRESS;

	if (has_address)
		claim_by_address(matching, index, family);
	if (definition->linkage_name) {
		struct d2c_stem linkage =
			d2c_stem_of(d2c_names_text(matching->names, definition->linkage_name),
				    matching->is_function);

		family = d2c_find_family(matching->symbols, &linkage);
		if (has_address)
			claim_by_address(matching, index, family);
	}
	if (!family)
		return;
	matching->symbols->entries.at[family].is_named_in_dwarf = true;
	/* That leaves code that was folded, overridden or split, and data with no address. */
	if (!matching->entry_ids[index] && !(definition->flags & D2C_FUNCTION_LOCAL))
		claim_by_name(matching, index, family);
}

/* `whole` is a definition's name, which is nearly always its own stem. */
static uint32_t find_family_of(const struct d2c_symbols *symbols, const struct d2c_stem *whole)
{
	uint32_t family = d2c_find_family(symbols, whole);
	struct d2c_stem stem;

	if (family)
		return family;
	stem = d2c_stem_of(whole->text, whole->is_function);
	return stem.length < whole->length ? d2c_find_family(symbols, &stem) : 0;
}

/*
 * A lookup is a chain of five cache misses. Each link is loaded some definitions ahead of the next,
 * so that the waits overlap with the work.
 */
static void match_all(struct matching *matching)
{
	const size_t step = D2C_LOOKUP_BATCH / 4, count = matching->list->count;
	const struct d2c_symbols *symbols = matching->symbols;
	const struct d2c_symbol_entry *entries = symbols->entries.at;
	const struct d2c_definition *definitions = matching->list->at;
	struct d2c_stem stems[D2C_LOOKUP_BATCH];
	uint32_t guesses[D2C_LOOKUP_BATCH];

	for (size_t lead = 0; lead < count + 5 * step; lead++) {
		size_t i = lead; /* before the first definition, it wraps past `count` */

		if (i < count)
			d2c_names_prefetch_entry(matching->names, definitions[i].name);
		i -= step;
		if (i < count)
			d2c_prefetch_lines(d2c_names_text(matching->names, definitions[i].name), 2);
		i -= step;
		if (i < count) {
			struct d2c_name_entry name =
				d2c_names_entry(matching->names, definitions[i].name);
			struct d2c_stem *stem = &stems[i % D2C_LOOKUP_BATCH];

			*stem = d2c_make_stem(name.text, name.length, matching->is_function);
			d2c_table_prefetch(&symbols->families, stem->hash);
		}
		i -= step;
		if (i < count) {
			uint32_t *guess = &guesses[i % D2C_LOOKUP_BATCH];

			*guess = d2c_table_guess(&symbols->families,
						 stems[i % D2C_LOOKUP_BATCH].hash);
			D2C_PREFETCH_WHOLE(&entries[*guess]);
		}
		i -= step;
		if (i < count && guesses[i % D2C_LOOKUP_BATCH])
			d2c_prefetch_lines(
				d2c_entry_name(symbols, &entries[guesses[i % D2C_LOOKUP_BATCH]]),
				2);
		i -= step;
		if (i < count)
			match_one(matching, (uint32_t)i,
				  find_family_of(symbols, &stems[i % D2C_LOOKUP_BATCH]));
	}
}

bool d2c_symbols_match(struct d2c_symbols *symbols, const struct d2c_definitions *definitions,
		       const struct d2c_names *names, bool functions, struct d2c_error *err)
{
	const d2c_definition_list *list =
		functions ? &definitions->functions : &definitions->variables;
	struct matching matching = {
		symbols, definitions, names,
		list,	 functions,   .entry_ids = calloc(list->count + 1, sizeof(uint32_t))
	};

	*(functions ? &symbols->function_entries : &symbols->variable_entries) = matching.entry_ids;
	if (matching.entry_ids)
		match_all(&matching);
	return (matching.entry_ids && !matching.failed) || d2c_fail_memory(err);
}

/* A tie counts unless better evidence came later. */
static void find_disputes(struct d2c_symbols *symbols, bool is_function,
			  const struct d2c_definition *definitions)
{
	for (size_t i = 0; i < symbols->ties[is_function].count; i++) {
		struct d2c_tie tie = symbols->ties[is_function].at[i];
		struct d2c_symbol_entry *entry = &symbols->entries.at[tie.entry];

		if (entry->evidence == tie.evidence &&
		    !d2c_types_agree(symbols->graph, definitions[tie.definition].type,
				     definitions[entry->definition].type))
			entry->is_disputed = true;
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

bool d2c_symbols_take_types(struct d2c_symbols *symbols, struct d2c_definitions *definitions,
			    struct d2c_graph *graph, struct d2c_error *err)
{
	symbols->definitions = definitions;
	symbols->graph = graph;
	find_disputes(symbols, true, definitions->functions.at);
	find_disputes(symbols, false, definitions->variables.at);
	bound_arrays(symbols, &definitions->variables, graph);
	return d2c_graph_ok(graph, err);
}
