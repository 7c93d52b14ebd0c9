#include "converter/load/stored.h"

#include "converter/load/by_symbol.h"
#include "graph/extract.h"
#include "graph/misfits.h"
#include "support/map.h"

#include <stdlib.h>

/* In place of a type, where the symbols at one address differ. */
#define DISPUTED UINT32_MAX

/* By id, for free(): the ids from `first` on. NULL without memory. */
static bool *mark_from(const struct d2c_graph *graph, d2c_id first)
{
	bool *marks = calloc(d2c_graph_end(graph), sizeof(*marks));

	if (marks)
		memset(marks + first, true, d2c_graph_end(graph) - first);
	return marks;
}

/* A kernel is many times the size of what a module needs of it, so only that is raised. */
static bool raise_child(const struct d2c_container *child, struct d2c_types *types,
			struct d2c_error *err)
{
	const struct d2c_graph *stored = child->graph;
	bool *marks = mark_from(stored, stored->first);
	struct d2c_id_map new_ids = { 0 };
	struct d2c_graph part = { 0 };
	bool ok = (marks || d2c_fail_memory(err)) &&
		  d2c_graph_extract(stored, marks, &part, &new_ids, err) &&
		  child->format->raise(&part, types->symbols.types, types->graph, &types->first_own,
				       err);

	for (d2c_id id = 1; ok && id < stored->first; id++)
		types->first_own += marks[id];
	d2c_graph_free(&part);
	free(new_ids.to);
	free(marks);
	return ok && d2c_check_fit_of_parent(types->graph, types->first_own, err);
}

static bool read_types(struct d2c_source *source, const struct d2c_load_options *options,
		       const struct d2c_format *format, struct d2c_types **out,
		       struct d2c_error *err)
{
	struct d2c_container *container;

	if (format->raising_renumbers)
		return d2c_types_of_source(source, options, out, err);
	if (!d2c_source_container(source, format, &container, err))
		return false;
	if (!container->is_child) {
		d2c_container_close(container);
		return d2c_types_of_source(source, options, out, err);
	}
	*out = calloc(1, sizeof(**out));
	if (!*out)
		return d2c_fail_memory(err);
	**out = (struct d2c_types){ format, source->input.object, .graph = &(*out)->raised };
	return d2c_container_read(container, &source->names, NULL, err) &&
	       raise_child(container, *out, err);
}

static bool is_kfunc_tag(const char *text)
{
	return strcmp(text, D2C_KFUNC_TAG) == 0 || strcmp(text, D2C_FASTCALL_TAG) == 0;
}

static void unmark_unwanted(struct d2c_graph *graph, const struct d2c_record_options *options,
			    bool *marks)
{
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		struct d2c_type *type = &graph->types.at[id - graph->first];

		/* A tag follows what it is on. */
		if (type->kind == D2C_DECL_TAG) {
			marks[id] = false;
			if (options->no_kfunc_tags &&
			    is_kfunc_tag(d2c_graph_text(graph, type->name)))
				type->ref = 0;
		}
		if (type->kind == D2C_VAR && options->variables != D2C_VARIABLES_ALL)
			marks[id] = false;
	}
	for (d2c_id id = 1; options->variables == D2C_VARIABLES_PERCPU && id < d2c_graph_end(graph);
	     id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if (type->kind != D2C_SECTION || !marks[id] ||
		    strcmp(d2c_graph_text(graph, type->name), D2C_PERCPU_SECTION) != 0)
			continue;
		for (uint32_t i = 0; i < type->item_count; i++)
			marks[d2c_graph_items(graph, id)[i].type] = true;
	}
}

static bool prune(struct d2c_types *types, const struct d2c_record_options *options,
		  struct d2c_error *err)
{
	bool *marks, ok;

	if (types->first_own == 1 && options->variables == D2C_VARIABLES_ALL &&
	    !options->no_kfunc_tags)
		return true;
	marks = mark_from(types->graph, types->first_own);
	if (!marks)
		return d2c_fail_memory(err);
	unmark_unwanted(types->graph, options, marks);
	for (size_t i = 0; i < types->symbols.types.count; i++)
		marks[types->symbols.types.at[i]] = true;
	ok = d2c_graph_prune(types->graph, marks, types->symbols.types, err);
	types->first_own = 1;
	free(marks);
	return ok;
}

/* A declaration leaves its parameters unnamed, and the flag would have names made up for them. */
static bool names_its_parameters(const struct d2c_graph *graph, d2c_id prototype)
{
	const struct d2c_item *items = d2c_graph_items(graph, prototype);

	for (uint32_t i = 0; i < d2c_graph_type(graph, prototype)->item_count; i++)
		if (items[i].type && !items[i].name)
			return false;
	return true;
}

static bool flag_signatures(struct d2c_graph *graph, struct d2c_error *err)
{
	bool *is_type = calloc(d2c_graph_end(graph), sizeof(*is_type));

	if (!is_type)
		return d2c_fail_memory(err);
	for (size_t i = 0; i < graph->types.count; i++)
		is_type[graph->types.at[i].ref] |= graph->types.at[i].kind != D2C_FUNC;
	for (size_t i = 0; i < graph->items.count; i++)
		is_type[graph->items.at[i].type] = true;
	for (size_t i = 0; i < graph->types.count; i++) {
		d2c_id ref = graph->types.at[i].ref;

		if (!is_type[ref] && d2c_graph_type(graph, ref)->kind == D2C_PROTO &&
		    names_its_parameters(graph, ref))
			graph->types.at[ref - graph->first].flags |= D2C_SIGNATURE;
	}
	free(is_type);
	return true;
}

bool d2c_own_types_of_source(struct d2c_source *source, const struct d2c_load_options *options,
			     struct d2c_types **out, struct d2c_error *err)
{
	const struct d2c_format *format = d2c_choose_format(source, options);

	*out = NULL;
	if (format == &d2c_dwarf_format)
		return d2c_types_of_source(source, options, out, err);
	return read_types(source, options, format, out, err) &&
	       prune(*out, &options->records, err) && flag_signatures((*out)->graph, err);
}

void d2c_account_for_nameless(const struct d2c_source *source, const struct d2c_types *types,
			      struct d2c_losses *losses)
{
	const struct d2c_format *format = types->format;

	if (format->account_for_nameless)
		format->account_for_nameless(&source->containers[d2c_format_index(format)], losses);
}

/* Gives each address the type of the symbols there, which an alias then shares. */
static bool map_places(const struct d2c_symtab *table, const d2c_id *by_symbol,
		       struct d2c_map *places)
{
	for (uint32_t i = 1; i < table->count; i++) {
		uint32_t *known;

		if (!by_symbol[i])
			continue;
		known = d2c_map_slot(places, d2c_symtab_get(table, i).address);
		if (!known)
			return false;
		*known = !*known || by_symbol[*known == DISPUTED ? 0 : *known] == by_symbol[i]
				 ? i
				 : DISPUTED;
	}
	return true;
}

static d2c_id type_of_alias(const struct d2c_symtab *table, const d2c_id *by_symbol,
			    const struct d2c_map *places, const struct d2c_symbol *alias)
{
	uint32_t index = d2c_map_get(places, alias->address);
	struct d2c_symbol target;

	if (!index || index == DISPUTED)
		return 0;
	target = d2c_symtab_get(table, index);
	return target.type == alias->type && target.size == alias->size ? by_symbol[index] : 0;
}

static void fill_slots(const struct d2c_graph *graph, const struct d2c_symtab *table,
		       const d2c_id *by_symbol, const struct d2c_map *places,
		       struct d2c_symbol_types *symbols)
{
	for (size_t i = 0; i < symbols->slots.count; i++) {
		struct d2c_slot slot = symbols->slots.at[i];
		struct d2c_symbol symbol = d2c_symtab_get(&symbols->table, slot.symbol);
		d2c_id type = table->section == symbols->table.section ? by_symbol[slot.symbol] : 0;

		if (!type)
			type = type_of_alias(table, by_symbol, places, &symbol);
		if (slot.is_function == (d2c_graph_type(graph, type)->kind == D2C_PROTO))
			symbols->types.at[i] = type;
	}
}

static void count_untyped(const struct d2c_symbol_types *symbols, struct d2c_accounts accounts)
{
	for (size_t i = 0; accounts.untyped && i < symbols->slots.count; i++) {
		if (symbols->types.at[i])
			continue;
		accounts.untyped->count++;
		if (accounts.lists_untyped)
			d2c_losses_add(
				&accounts.untyped->list, "symbols that have no stored type", "%s",
				d2c_symtab_get(&symbols->table, symbols->slots.at[i].symbol).name);
	}
}

bool d2c_stored_types_of_slots(const struct d2c_types *types, struct d2c_symbol_types *symbols,
			       struct d2c_accounts accounts, struct d2c_error *err)
{
	struct d2c_map places = { 0 };
	d2c_id *by_symbol = NULL;
	struct d2c_symtab table;
	bool ok;

	if (!symbols->table.count)
		return true;
	ok = d2c_symbol_types_list(symbols, err) && d2c_types_by_symbol(types, &by_symbol, err) &&
	     d2c_symtab_open(types->object, d2c_object_symbol_section(types->object), &table,
			     err) &&
	     (map_places(&table, by_symbol, &places) || d2c_fail_memory(err));
	if (ok) {
		fill_slots(types->graph, &table, by_symbol, &places, symbols);
		count_untyped(symbols, accounts);
	}
	d2c_map_free(&places);
	free(by_symbol);
	return ok;
}

bool d2c_account_for_slotless(const struct d2c_graph *graph, const struct d2c_symbol_types *symbols,
			      struct d2c_losses *losses, struct d2c_error *err)
{
	bool *has_slot = calloc(d2c_names_end(graph->names), sizeof(*has_slot));

	if (!has_slot)
		return d2c_fail_memory(err);
	for (size_t i = 0; i < symbols->slots.count; i++) {
		const char *name =
			d2c_symtab_get(&symbols->table, symbols->slots.at[i].symbol).name;

		has_slot[d2c_names_find(graph->names, name, strlen(name))] |=
			symbols->types.at[i] != 0;
	}
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if (d2c_is_symbol(type->kind) && !has_slot[type->name])
			d2c_losses_add(losses,
				       "functions and variables left out for want of a symbol",
				       "%s", d2c_graph_text(graph, type->name));
	}
	free(has_slot);
	return true;
}
