#include "converter/keep.h"

#include "object/exports.h"

#include <stdlib.h>

bool d2c_keep_init(struct d2c_keep *keep, const struct d2c_keep_options *options,
		   struct d2c_error *err)
{
	keep->exported = options->exported;
	keep->is_on = options->exported || options->names.count || options->lists.count;
	if (!d2c_name_list_append(&keep->texts, &options->names, err) ||
	    !d2c_patterns_add(&keep->patterns, keep->texts.at, keep->texts.count, err))
		return false;
	keep->named_count = keep->patterns.list.count;
	for (size_t i = 0; i < options->lists.count; i++)
		if (!d2c_name_list_read(&keep->texts, options->lists.at[i], err))
			return false;
	return d2c_patterns_add(&keep->patterns, keep->texts.at, keep->texts.count, err);
}

void d2c_keep_free(struct d2c_keep *keep)
{
	d2c_name_list_free(&keep->texts);
	d2c_patterns_free(&keep->patterns);
}

bool d2c_choice_init(struct d2c_choice *choice, const struct d2c_keep *keep, struct d2c_error *err)
{
	*choice = (struct d2c_choice){ keep, .is_matched = calloc(keep->patterns.list.count + 1,
								  sizeof(bool)) };
	d2c_names_init(&choice->symbols, NULL);
	return choice->is_matched || d2c_fail_memory(err);
}

void d2c_choice_free(struct d2c_choice *choice)
{
	free(choice->is_matched);
	d2c_map_free(&choice->places);
	d2c_names_free(&choice->symbols);
}

/* A bit for each type of symbol that can have a record: their addresses are on different scales. */
static uint32_t sort_of(const struct d2c_symbol *symbol)
{
	return d2c_is_function_or_variable(symbol) ? 1U << symbol->type : 0;
}

static bool is_at_chosen_place(const struct d2c_choice *choice, const struct d2c_symbol *symbol)
{
	return d2c_map_get(&choice->places, symbol->address) & sort_of(symbol);
}

static bool choose_place(struct d2c_choice *choice, const struct d2c_symbol *symbol,
			 struct d2c_error *err)
{
	uint32_t *sorts = d2c_map_slot(&choice->places, symbol->address);

	if (!sorts)
		return d2c_fail_memory(err);
	*sorts |= sort_of(symbol);
	return true;
}

static bool choose_exports(struct d2c_choice *choice, const struct d2c_object *object,
			   struct d2c_error *err)
{
	struct d2c_exports exports;
	bool ok = d2c_exports_read(object, &exports, err);

	for (size_t i = 0; ok && i < exports.list.count; i++) {
		const struct d2c_export *export = &exports.list.at[i];
		struct d2c_symbol symbol = { 0 };

		if (export->index)
			symbol = d2c_symtab_get(&exports.table, export->index);
		d2c_names_add(&choice->symbols, export->name);
		ok = choose_place(choice, &symbol, err);
	}
	free(exports.list.at);
	return ok;
}

static bool choose_by_name(struct d2c_choice *choice, const struct d2c_symtab *table,
			   struct d2c_error *err)
{
	for (uint32_t i = 1; choice->keep->patterns.list.count && i < table->count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(table, i);

		if (sort_of(&symbol) &&
		    d2c_patterns_take(&choice->keep->patterns, choice->is_matched,
				      symbol.type == STT_FUNC ? D2C_FUNC : D2C_VAR, symbol.name) &&
		    !choose_place(choice, &symbol, err))
			return false;
	}
	return true;
}

static void add_aliases(struct d2c_choice *choice, const struct d2c_symtab *table)
{
	for (uint32_t i = 1; i < table->count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(table, i);

		if (!is_at_chosen_place(choice, &symbol))
			continue;
		d2c_names_add(&choice->symbols, symbol.name);
		d2c_names_add_bytes(&choice->symbols, symbol.name,
				    d2c_unversioned_length(symbol.name));
	}
}

bool d2c_choice_add_object(struct d2c_choice *choice, const struct d2c_object *object,
			   const struct d2c_object *debug_file, struct d2c_error *err)
{
	const struct d2c_object *fullest =
		debug_file && d2c_object_section_of_type(debug_file, SHT_SYMTAB) ? debug_file
										 : object;
	struct d2c_symtab table, dynamic;

	d2c_map_free(&choice->places);
	choice->places = (struct d2c_map){ 0 };
	/* Only .dynsym has a versioned symbol under its plain name. */
	if (!d2c_symtab_open(fullest, d2c_object_symbol_section(fullest), &table, err) ||
	    !d2c_symtab_open(object, d2c_object_section_of_type(object, SHT_DYNSYM), &dynamic,
			     err) ||
	    !choose_by_name(choice, &table, err) || !choose_by_name(choice, &dynamic, err) ||
	    (choice->keep->exported && !choose_exports(choice, object, err)))
		return false;
	add_aliases(choice, &table);
	return !choice->symbols.failed || d2c_fail_memory(err);
}

void d2c_choice_mark_slots(const struct d2c_choice *choice, struct d2c_symbol_types *symbols,
			   bool *marks)
{
	for (size_t i = 0; i < symbols->slots.count; i++) {
		struct d2c_symbol symbol =
			d2c_symtab_get(&symbols->table, symbols->slots.at[i].symbol);

		if (!is_at_chosen_place(choice, &symbol))
			symbols->types.at[i] = 0;
		marks[symbols->types.at[i]] = true;
	}
}

void d2c_choice_mark(struct d2c_choice *choice, const struct d2c_graph *graph, bool *marks)
{
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);
		struct d2c_name_entry name = d2c_names_entry(graph->names, type->name);

		if (d2c_is_symbol(type->kind))
			marks[id] |= d2c_names_find(&choice->symbols, name.text, name.length) != 0;
		marks[id] |= d2c_patterns_take_record(&choice->keep->patterns, choice->is_matched,
						      graph, id);
		/* A section is chosen with its variables. */
		for (uint32_t i = 0; marks[id] && type->kind == D2C_SECTION && i < type->item_count;
		     i++)
			marks[d2c_graph_items(graph, id)[i].type] = true;
	}
}

bool d2c_choice_check(const struct d2c_choice *choice, const struct d2c_graph *graph,
		      const bool *marks, struct d2c_error *err)
{
	for (size_t i = 0; i < choice->keep->named_count; i++)
		if (!choice->is_matched[i])
			return d2c_fail_unmatched(graph, &choice->keep->patterns.list.at[i], err) ||
			       d2c_fail_within(err, "--keep");
	return memchr(marks + 1, true, d2c_graph_end(graph) - 1) ||
	       d2c_fail(err, "nothing to keep: no %s has a type here",
			choice->keep->patterns.list.count ? "name that was given"
							  : "exported symbol");
}

void d2c_choice_account(const struct d2c_choice *choice, bool with_lists, struct d2c_losses *losses)
{
	const struct d2c_keep *keep = choice->keep;

	for (size_t i = 0; i < (with_lists ? keep->patterns.list.count : keep->named_count); i++)
		if (!choice->is_matched[i])
			d2c_losses_add(losses, "names to keep that match nothing", "%s",
				       keep->patterns.list.at[i].name);
}
