/* FUNC records, and what marks a kfunc. */
#include "symbols/kfuncs.h"
#include "symbols/records.h"
#include "symbols/trust.h"

static const char *function_fault(const struct d2c_recorder *recorder,
				  const struct d2c_definition *function,
				  const struct d2c_symbol_entry *entry)
{
	if (recorder->options.rules == D2C_RULES_KERNEL && entry->has_namesakes)
		return "functions left out because another has the same name";
	return d2c_prototype_fault(recorder->symbols, function, entry, recorder->options.rules);
}

/* The same pointer, into a BPF arena. Any other type stays as it is. */
static d2c_id arena_pointer(struct d2c_graph *graph, d2c_id id)
{
	struct d2c_type pointer = *d2c_graph_type(graph, d2c_graph_unalias(graph, id));
	struct d2c_type tag = { .kind = D2C_TYPE_TAG, .flags = D2C_ATTRIBUTE, .ref = pointer.ref };

	if (pointer.kind != D2C_POINTER)
		return id;
	tag.name = d2c_names_add(graph->names, "address_space(1)");
	pointer.ref = d2c_graph_add(graph, &tag, NULL);
	return d2c_graph_add(graph, &pointer, NULL);
}

/* Other functions may share the prototype, so this makes a new one. */
static d2c_id with_arena_pointers(struct d2c_graph *graph, d2c_id original, uint32_t flags)
{
	struct d2c_type prototype = *d2c_graph_type(graph, original);
	d2c_id in_arena[2] = { 0 };
	d2c_id id;

	if (flags & D2C_KFUNC_ARENA_RESULT)
		prototype.ref = arena_pointer(graph, prototype.ref);
	for (uint32_t i = 0; i < D2C_COUNT_OF(in_arena) && i < prototype.item_count; i++)
		if (flags & (uint32_t)D2C_KFUNC_ARENA_FIRST << i)
			in_arena[i] =
				arena_pointer(graph, d2c_graph_items(graph, original)[i].type);
	id = d2c_graph_add(graph, &prototype, NULL);
	for (uint32_t i = 0; id && i < prototype.item_count; i++) {
		struct d2c_item *copy = &graph->items.at[d2c_graph_type(graph, id)->first_item + i];

		*copy = d2c_graph_items(graph, original)[i];
		if (i < D2C_COUNT_OF(in_arena) && in_arena[i])
			copy->type = in_arena[i];
	}
	return id;
}

static void add_tag(struct d2c_graph *graph, d2c_id function, const char *text)
{
	struct d2c_type tag = { .kind = D2C_DECL_TAG,
				.name = d2c_names_add(graph->names, text),
				.ref = function };

	d2c_graph_add(graph, &tag, NULL);
}

static void add_function(const struct d2c_recorder *recorder, const struct d2c_definition *function,
			 const struct d2c_symbol_entry *entry)
{
	const struct d2c_record_options *options = &recorder->options;
	uint32_t kfunc =
		options->no_kfunc_tags ? 0 : d2c_map_get(&recorder->symbols->kfuncs, entry->family);
	bool is_global = options->rules == D2C_RULES_EXACT && (function->flags & D2C_EXTERNAL);
	d2c_id prototype = function->type;
	d2c_id id;

	if (options->kfunc_attributes && (kfunc & D2C_KFUNC_ARENA))
		prototype = with_arena_pointers(recorder->graph, prototype, kfunc);
	id = d2c_add_definition(recorder, function, entry, prototype, is_global);
	if (kfunc & D2C_KFUNC)
		add_tag(recorder->graph, id, D2C_KFUNC_TAG);
	if (kfunc & D2C_KFUNC_FASTCALL)
		add_tag(recorder->graph, id, "bpf_fastcall");
	if (kfunc & D2C_KFUNC_FLAGS_LOST)
		d2c_losses_add(recorder->losses,
			       "kfuncs whose flags are unknown because .BTF_ids is already sorted",
			       "%s", d2c_entry_name(recorder->symbols, entry));
}

void d2c_add_functions(const struct d2c_recorder *recorder)
{
	const struct d2c_symbols *symbols = recorder->symbols;
	const d2c_definition_list *functions = &symbols->definitions->functions;

	d2c_graph_reserve(recorder->graph, functions->count, 0);
	for (size_t i = 0; i < functions->count; i++) {
		const struct d2c_symbol_entry *entry =
			d2c_entry_won(symbols, symbols->function_entries, i);
		const char *fault;

		d2c_prefetch_entry(symbols, symbols->function_entries, i, functions->count);
		if (!entry)
			continue;
		fault = function_fault(recorder, &functions->at[i], entry);
		if (fault)
			d2c_losses_add(recorder->losses, fault, "%s",
				       d2c_entry_name(symbols, entry));
		else
			add_function(recorder, &functions->at[i], entry);
	}
}
