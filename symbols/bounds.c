/* gcc gives no length to an array that is declared as `x[]` and completed later. */
#include "symbols/index.h"

/* The type of a variable of that many bytes: `id`, unless it is an array without a length. */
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

bool d2c_symbols_bound_arrays(const struct d2c_symbols *symbols, d2c_definition_list *variables,
			      struct d2c_graph *graph, struct d2c_error *err)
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
	return d2c_graph_ok(graph, err);
}
