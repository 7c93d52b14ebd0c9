#include "format/symbol_types.h"

#include <stdlib.h>

bool d2c_symbol_types_list(struct d2c_symbol_types *symbols, struct d2c_error *err)
{
	if (!d2c_list_slots(&symbols->table, &symbols->slots, err))
		return false;
	symbols->types.count = symbols->slots.count;
	symbols->types.at = calloc(symbols->types.count + 1, sizeof(d2c_id));
	return symbols->types.at || d2c_fail_memory(err);
}

bool d2c_symbol_types_add_records(const struct d2c_symbol_types *symbols, struct d2c_graph *graph,
				  struct d2c_error *err)
{
	for (size_t i = 0; i < symbols->slots.count; i++) {
		struct d2c_symbol symbol =
			d2c_symtab_get(&symbols->table, symbols->slots.at[i].symbol);
		struct d2c_type record = {
			.kind = symbols->slots.at[i].is_function ? D2C_FUNC : D2C_VAR,
			.ref = symbols->types.at[i],
			.detail = symbol.binding == STB_LOCAL ? D2C_STATIC : D2C_GLOBAL
		};

		if (!record.ref)
			continue;
		record.name = d2c_names_add(graph->names, symbol.name);
		d2c_graph_add(graph, &record, NULL);
	}
	return d2c_graph_ok(graph, err);
}

void d2c_symbol_types_free(struct d2c_symbol_types *symbols)
{
	free(symbols->slots.at);
	free(symbols->types.at);
	*symbols = (struct d2c_symbol_types){ 0 };
}
