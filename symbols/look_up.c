/* Finds the family of each definition's name, which matching starts from. */
#include "symbols/index.h"

#include <stdlib.h>

enum {
	DEFINITIONS_PER_PART = 128 * D2C_LOOKUP_BATCH,
};

static size_t count_parts(const d2c_definition_list *list)
{
	return (list->count + DEFINITIONS_PER_PART - 1) / DEFINITIONS_PER_PART;
}

bool d2c_symbols_take_definitions(struct d2c_symbols *symbols,
				  const struct d2c_definitions *definitions, size_t *parts,
				  struct d2c_error *err)
{
	symbols->definitions = definitions;
	symbols->function_entries = calloc(definitions->functions.count + 1, sizeof(uint32_t));
	symbols->variable_entries = calloc(definitions->variables.count + 1, sizeof(uint32_t));
	*parts = count_parts(&definitions->functions) + count_parts(&definitions->variables);
	return (symbols->function_entries && symbols->variable_entries) || d2c_fail_memory(err);
}

static void look_up_batch(const struct d2c_symbols *symbols, const struct d2c_names *names,
			  const struct d2c_definition *definitions, size_t count, bool is_function,
			  uint32_t *families)
{
	struct d2c_stem stems[D2C_LOOKUP_BATCH];

	for (size_t i = 0; i < count; i++)
		d2c_prefetch(d2c_names_text(names, definitions[i].name));
	for (size_t i = 0; i < count; i++) {
		stems[i] = d2c_stem_of(d2c_names_text(names, definitions[i].name), is_function);
		d2c_table_prefetch(&symbols->families, stems[i].hash);
	}
	for (size_t i = 0; i < count; i++) {
		families[i] = d2c_table_guess(&symbols->families, stems[i].hash);
		D2C_PREFETCH_WHOLE(&symbols->entries.at[families[i]]);
	}
	for (size_t i = 0; i < count; i++)
		if (families[i])
			d2c_prefetch(d2c_entry_name(symbols, &symbols->entries.at[families[i]]));
	for (size_t i = 0; i < count; i++)
		families[i] = d2c_find_family(symbols, &stems[i]);
}

void d2c_symbols_look_up(struct d2c_symbols *symbols, const struct d2c_names *names, size_t part)
{
	const struct d2c_definitions *all = symbols->definitions;
	size_t function_parts = count_parts(&all->functions);
	bool is_function = part < function_parts;
	const d2c_definition_list *list = is_function ? &all->functions : &all->variables;
	uint32_t *families = is_function ? symbols->function_entries : symbols->variable_entries;
	size_t first = (is_function ? part : part - function_parts) * DEFINITIONS_PER_PART;
	size_t end = D2C_MIN(first + DEFINITIONS_PER_PART, list->count);

	for (; first < end; first += D2C_LOOKUP_BATCH)
		look_up_batch(symbols, names, list->at + first,
			      D2C_MIN(end - first, D2C_LOOKUP_BATCH), is_function,
			      families + first);
}
