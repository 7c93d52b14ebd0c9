#include "converter/load/by_symbol.h"

#include <stdlib.h>
#include <string.h>

/* In place of a type, where the declarations of a name differ. */
#define DISPUTED UINT32_MAX

static void spread_over_symbols(const struct d2c_symbol_types *symbols, d2c_id *types)
{
	for (size_t i = 0; i < symbols->slots.count; i++)
		types[symbols->slots.at[i].symbol] = symbols->types.at[i];
}

/* A function that the file only calls has the type that its callers declare, if they agree. */
static bool add_import_types(const struct d2c_dwarf_types *dwarf, const struct d2c_symtab *table,
			     d2c_id *types, struct d2c_error *err)
{
	const d2c_definition_list *functions = &dwarf->definitions.functions;
	d2c_id *by_name = calloc(d2c_names_end(&dwarf->names), sizeof(*by_name));

	if (!by_name)
		return d2c_fail_memory(err);
	for (size_t i = 0; i < functions->count; i++) {
		const struct d2c_definition *function = &functions->at[i];
		d2c_id *type =
			&by_name[function->linkage_name ? function->linkage_name : function->name];

		if (function->flags & D2C_EXTERNAL)
			*type = !*type || *type == function->type ? function->type : DISPUTED;
	}
	for (uint32_t i = 1; i < table->count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(table, i);
		d2c_name name;

		if (symbol.raw_section != SHN_UNDEF)
			continue;
		name = d2c_names_find(&dwarf->names, symbol.name,
				      d2c_unversioned_length(symbol.name));
		if (name && by_name[name] != DISPUTED)
			types[i] = by_name[name];
	}
	free(by_name);
	return true;
}

static bool types_by_address(const struct d2c_dwarf_types *dwarf, const struct d2c_symtab *table,
			     d2c_id *types, struct d2c_error *err)
{
	struct d2c_symbol_types symbols = { .table = *table };
	bool ok = d2c_dwarf_types_of_slots(dwarf, &symbols, D2C_NO_ACCOUNTS, err);

	if (ok)
		spread_over_symbols(&symbols, types);
	d2c_symbol_types_free(&symbols);
	return ok && add_import_types(dwarf, table, types, err);
}

/* A name will do only if one symbol and one record have it. */
static bool types_by_name(const struct d2c_graph *graph, const struct d2c_symtab *table,
			  d2c_id *types, struct d2c_error *err)
{
	struct claim {
		uint32_t symbols, records, symbol;
		d2c_id record;
	} *claims = calloc(d2c_names_end(graph->names), sizeof(*claims));

	if (!claims)
		return d2c_fail_memory(err);
	for (uint32_t i = 1; i < table->count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(table, i);
		d2c_name name = d2c_names_find(graph->names, symbol.name, strlen(symbol.name));

		if (name && d2c_has_slot(&symbol) && !claims[name].symbols++)
			claims[name].symbol = i;
	}
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if (d2c_is_symbol(type->kind) && !claims[type->name].records++)
			claims[type->name].record = id;
	}
	for (d2c_name name = 1; name < d2c_names_end(graph->names); name++)
		if (claims[name].symbols == 1 && claims[name].records == 1)
			types[claims[name].symbol] =
				d2c_graph_type(graph, claims[name].record)->ref;
	free(claims);
	return true;
}

bool d2c_types_by_symbol(const struct d2c_types *types, d2c_id **by_symbol, struct d2c_error *err)
{
	struct d2c_symtab table = { 0 };

	*by_symbol = NULL;
	if (types->object &&
	    !d2c_symtab_open(types->object, d2c_object_symbol_section(types->object), &table, err))
		return false;
	*by_symbol = calloc((size_t)table.count + 1, sizeof(**by_symbol));
	if (!*by_symbol)
		return d2c_fail_memory(err);
	if (types->format == &d2c_dwarf_format)
		return types_by_address(&types->dwarf, &table, *by_symbol, err);
	if (types->symbols.table.section != table.section)
		return types_by_name(types->graph, &table, *by_symbol, err);
	spread_over_symbols(&types->symbols, *by_symbol);
	return true;
}
