/* The type of each symbol of a loaded file. */
#include "converter/load_state.h"

#include <stdlib.h>
#include <string.h>

/* In place of a type, where the declarations of a name differ. */
#define DISPUTED UINT32_MAX

static void spread_over_symbols(const struct d2c_ctf_symbols *symbols, d2c_id *types)
{
	for (size_t i = 0; i < symbols->slots.count; i++)
		types[symbols->slots.at[i].symbol] = symbols->roots[i];
}

/* A function that the file only calls has the type that its callers declare, if they agree. */
static bool add_import_types(const struct d2c_analysis *analysis, const struct d2c_symtab *table,
			     d2c_id *types, struct d2c_error *err)
{
	const d2c_definition_list *functions = &analysis->definitions.functions;
	d2c_id *by_name = calloc(d2c_names_end(&analysis->names), sizeof(*by_name));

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
		d2c_name name = d2c_names_find(&analysis->names, symbol.name,
					       d2c_unversioned_length(symbol.name));

		if (name && symbol.raw_section == SHN_UNDEF && by_name[name] != DISPUTED)
			types[i] = by_name[name];
	}
	free(by_name);
	return true;
}

static bool types_by_address(const struct d2c_analysis *analysis, const struct d2c_symtab *table,
			     d2c_id *types, struct d2c_error *err)
{
	struct d2c_ctf_symbols symbols = { 0 };
	size_t count;
	bool ok;

	ok = d2c_list_ctf_slots(table, &symbols.slots, err) &&
	     d2c_symbols_slot_types(analysis->symbols, table, &symbols.roots, &count, err);
	if (ok)
		spread_over_symbols(&symbols, types);
	d2c_ctf_symbols_free(&symbols);
	return ok && add_import_types(analysis, table, types, err);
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

		if (name && d2c_has_ctf_slot(&symbol) && !claims[name].symbols++)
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

bool d2c_loaded_symbol_types(const struct d2c_loaded *loaded, d2c_id **types, struct d2c_error *err)
{
	const struct d2c_loaded_state *state = loaded->state;
	struct d2c_symtab table = { 0 };

	*types = NULL;
	if (loaded->object &&
	    !d2c_symtab_open(loaded->object, d2c_object_symbol_section(loaded->object), &table,
			     err))
		return false;
	*types = calloc((size_t)table.count + 1, sizeof(**types));
	if (!*types)
		return d2c_fail_memory(err);
	if (loaded->source == D2C_SOURCE_DWARF)
		return types_by_address(&state->analysis, &table, *types, err);
	if (loaded->source == D2C_SOURCE_BTF || state->stored.ctf.symtab.section != table.section)
		return types_by_name(&loaded->graph, &table, *types, err);
	spread_over_symbols(&state->ctf_symbols, *types);
	return true;
}
