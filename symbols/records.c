#include "symbols/records.h"

#include <string.h>

static d2c_name name_of(const struct d2c_recorder *recorder,
			const struct d2c_definition *definition,
			const struct d2c_symbol_entry *entry)
{
	struct d2c_stem stem;

	if (!definition->linkage_name)
		return definition->name;
	stem = d2c_stem_of(d2c_graph_text(recorder->graph, definition->name), entry->is_function);
	if (d2c_find_family(recorder->symbols, &stem) == entry->family)
		return definition->name;
	return definition->linkage_name;
}

d2c_id d2c_add_definition(const struct d2c_recorder *recorder,
			  const struct d2c_definition *definition,
			  const struct d2c_symbol_entry *entry, d2c_id type, bool is_global)
{
	struct d2c_type record = {
		.kind = entry->is_function ? D2C_FUNC : D2C_VAR,
		.name = name_of(recorder, definition, entry),
		.ref = type,
		.detail = is_global ? D2C_GLOBAL : D2C_STATIC,
	};
	d2c_id id = d2c_graph_add(recorder->graph, &record, NULL);

	for (uint32_t i = 0; i < definition->tag_count; i++) {
		const struct d2c_definition_tag *tag =
			&recorder->symbols->definitions->tags.at[definition->first_tag + i];

		record = (struct d2c_type){
			.kind = D2C_DECL_TAG, .name = tag->text, .ref = id, .detail = tag->component
		};
		d2c_graph_add(recorder->graph, &record, NULL);
	}
	return id;
}

bool d2c_symbols_add_records(const struct d2c_symbols *symbols,
			     const struct d2c_record_options *options, struct d2c_graph *graph,
			     struct d2c_losses *losses, struct d2c_error *err)
{
	struct d2c_recorder recorder = { symbols, *options, graph, losses };

	if (options->rules == D2C_RULES_AUTO)
		recorder.options.rules =
			d2c_object_is_linux(symbols->object) ? D2C_RULES_KERNEL : D2C_RULES_EXACT;
	d2c_add_functions(&recorder);
	if (options->variables != D2C_VARIABLES_NONE && !d2c_add_variables(&recorder))
		return d2c_fail_memory(err);
	return d2c_graph_ok(graph, err);
}
