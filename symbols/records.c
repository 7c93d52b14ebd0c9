/* The FUNC, VAR, SECTION and DECL_TAG records of the definitions that have a symbol. */
#include "support/sort.h"
#include "support/texts.h"
#include "symbols/abi_check.h"
#include "symbols/kfuncs.h"
#include "symbols/ledger.h"
#include "symbols/sites.h"

#include <stdlib.h>
#include <string.h>

struct writer {
	const struct d2c_symbols *symbols;
	struct d2c_record_options options; /* its `rules` is not D2C_RULES_AUTO */
	struct d2c_graph *graph;
	struct d2c_ledger *ledger;
};

/* The entry that the definition at `index` has the best claim to, or NULL. */
static const struct d2c_symbol_entry *claimed_entry(const struct d2c_symbols *symbols,
						    const uint32_t *entry_ids, size_t index)
{
	const struct d2c_symbol_entry *entry = &symbols->entries.at[entry_ids[index]];

	return entry_ids[index] && entry->definition == index ? entry : NULL;
}

static d2c_name name_of(const struct writer *writer, const struct d2c_definition *definition,
			const struct d2c_symbol_entry *entry)
{
	struct d2c_stem stem;

	if (!definition->linkage_name)
		return definition->name;
	stem = d2c_stem_of(d2c_graph_text(writer->graph, definition->name), entry->is_function);
	if (d2c_find_family(writer->symbols, &stem) == entry->family)
		return definition->name;
	return definition->linkage_name;
}

/* Adds a FUNC or VAR of that type and linkage, named as its symbol is, with its DECL_TAGs. */
static d2c_id add_definition(const struct writer *writer, const struct d2c_definition *definition,
			     const struct d2c_symbol_entry *entry, d2c_id type, bool is_global)
{
	struct d2c_type record = {
		.kind = entry->is_function ? D2C_FUNC : D2C_VAR,
		.name = name_of(writer, definition, entry),
		.ref = type,
		.detail = is_global ? D2C_GLOBAL : D2C_STATIC,
	};
	d2c_id id = d2c_graph_add(writer->graph, &record, NULL);

	d2c_ledger_type(writer->ledger, entry->symbol);
	for (uint32_t i = 0; i < definition->tag_count; i++) {
		const struct d2c_definition_tag *tag =
			&writer->symbols->definitions->tags.at[definition->first_tag + i];

		record = (struct d2c_type){
			.kind = D2C_DECL_TAG, .name = tag->text, .ref = id, .detail = tag->component
		};
		d2c_graph_add(writer->graph, &record, NULL);
	}
	return id;
}

static const char *check_function(const struct writer *writer,
				  const struct d2c_definition *function,
				  const struct d2c_symbol_entry *entry)
{
	if (writer->options.rules == D2C_RULES_KERNEL && entry->has_namesakes)
		return "functions left out because another has the same name";
	return d2c_check_prototype(writer->symbols, function, entry, writer->options.rules);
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

static void add_function(const struct writer *writer, const struct d2c_definition *function,
			 const struct d2c_symbol_entry *entry)
{
	const struct d2c_record_options *options = &writer->options;
	const struct d2c_symbols *symbols = writer->symbols;
	bool is_listed = !options->no_kfunc_tags && symbols->entries.at[entry->family].is_in_kfuncs;
	uint32_t kfunc = is_listed ? d2c_map_get(&symbols->kfuncs, entry->family) : 0;
	bool is_global = options->rules == D2C_RULES_EXACT && (function->flags & D2C_EXTERNAL);
	d2c_id prototype = function->type;
	d2c_id id;

	if (options->kfunc_attributes && (kfunc & D2C_KFUNC_ARENA))
		prototype = with_arena_pointers(writer->graph, prototype, kfunc);
	id = add_definition(writer, function, entry, prototype, is_global);
	if (kfunc & D2C_KFUNC)
		add_tag(writer->graph, id, D2C_KFUNC_TAG);
	if (kfunc & D2C_KFUNC_FASTCALL)
		add_tag(writer->graph, id, D2C_FASTCALL_TAG);
	if (kfunc & D2C_KFUNC_FLAGS_LOST)
		d2c_losses_add(writer->ledger->accounts.losses,
			       "kfuncs whose flags are unknown because .BTF_ids is already sorted",
			       "%s", d2c_entry_name(symbols, entry));
}

static void add_functions(const struct writer *writer)
{
	const struct d2c_symbols *symbols = writer->symbols;
	const d2c_definition_list *functions = &symbols->definitions->functions;

	for (size_t i = 0; i < functions->count; i++) {
		const struct d2c_symbol_entry *entry =
			claimed_entry(symbols, symbols->function_entries, i);
		const char *reason;

		d2c_prefetch_entry(symbols, symbols->function_entries, i, functions->count);
		if (!entry)
			continue;
		reason = check_function(writer, &functions->at[i], entry);
		if (reason)
			d2c_ledger_lose(writer->ledger, entry->symbol, reason);
		else
			add_function(writer, &functions->at[i], entry);
	}
}

/* Where a variable lies: its section's index above its offset. Without a section it is 0. */
static uint64_t place_of(const struct d2c_symbol *symbol, uint64_t tls_start, uint64_t size)
{
	uint64_t address = symbol->address + (symbol->type == STT_TLS ? tls_start : 0);
	uint64_t offset;

	if (!symbol->section)
		return 0;
	offset = address - symbol->section->address;
	if (!size || !d2c_in_bounds(offset, size, D2C_MIN(symbol->section->size, UINT32_MAX)))
		return 0;
	return (uint64_t)symbol->section->index << 32 | offset;
}

/* In a linked file, a thread-local symbol's value counts from the first such section. */
static uint64_t tls_start_of(const struct d2c_object *object)
{
	for (uint32_t i = 0; object->type != ET_REL && i < object->section_count; i++)
		if (object->sections[i].flags & SHF_TLS)
			return object->sections[i].address;
	return 0;
}

/* The kernel's macros make thousands of these, and no program asks for one. */
static bool is_kernel_bookkeeping(const char *name)
{
	static const char *const prefixes[] = {
		"__UNIQUE_ID",		"__exitcall_", "__func_stack_frame_non_standard_",
		"__gendwarfksyms_ptr_", "__tpstrtab_",
	};

	/* The first three characters settle nearly every name without a call. */
	if (name[0] != '_' || name[1] != '_')
		return false;
	for (size_t i = 0; i < D2C_COUNT_OF(prefixes); i++)
		if (name[2] == prefixes[i][2] && d2c_after_prefix(name, prefixes[i]))
			return true;
	return false;
}

/* Why the variable is not meant to get a record, or NULL. */
static const char *why_unwanted(const struct writer *writer, const struct d2c_definition *variable,
				const struct d2c_symbol *symbol)
{
	const struct d2c_section *section = symbol->section;
	enum d2c_variables choice = writer->options.variables;

	if (choice == D2C_VARIABLES_NONE ||
	    (choice == D2C_VARIABLES_PERCPU &&
	     (!section || strcmp(section->name, D2C_PERCPU_SECTION) != 0)))
		return "variables that were not asked for";
	if (variable->flags & D2C_ARTIFICIAL)
		return "variables that the compiler made up";
	if (variable->flags & D2C_FUNCTION_LOCAL)
		return "static variables inside functions";
	if (!variable->type)
		return D2C_VOID_VARIABLES;
	if (section && !(section->flags & SHF_ALLOC))
		return "variables that are not loaded";
	if (writer->options.rules == D2C_RULES_KERNEL && is_kernel_bookkeeping(symbol->name))
		return "variables of the kernel's bookkeeping";
	return NULL;
}

static uint32_t symbol_of_variable(const struct d2c_symbols *symbols, size_t index)
{
	index = D2C_MIN(index, symbols->definitions->variables.count);
	return symbols->entries.at[symbols->variable_entries[index]].symbol;
}

/* A variable leads to its entry, that to its symbol, and that to its name. */
static void prefetch_ahead(const struct d2c_symbols *symbols, size_t index)
{
	d2c_prefetch_entry(symbols, symbols->variable_entries, index,
			   symbols->definitions->variables.count);
	d2c_symtab_prefetch(&symbols->table,
			    symbol_of_variable(symbols, index + D2C_LOOKUP_BATCH / 2));
	d2c_symtab_prefetch_name(&symbols->table,
				 symbol_of_variable(symbols, index + D2C_LOOKUP_BATCH / 4));
}

/* Lists the variables that are to get a record: each one's place, and its index. */
static size_t choose_variables(const struct writer *writer, struct d2c_keyed *chosen)
{
	const struct d2c_symbols *symbols = writer->symbols;
	const d2c_definition_list *variables = &symbols->definitions->variables;
	uint64_t tls_start = tls_start_of(symbols->object);
	size_t count = 0;

	for (uint32_t i = 0; i < variables->count; i++) {
		const struct d2c_definition *variable = &variables->at[i];
		const struct d2c_symbol_entry *entry =
			claimed_entry(symbols, symbols->variable_entries, i);
		struct d2c_symbol symbol;
		const char *reason;
		uint64_t size;

		prefetch_ahead(symbols, i);
		if (!entry)
			continue;
		symbol = d2c_symtab_get(&symbols->table, entry->symbol);
		reason = why_unwanted(writer, variable, &symbol);
		if (reason) {
			d2c_ledger_pass_over(writer->ledger, entry->symbol, reason);
			continue;
		}
		size = d2c_graph_size_of(writer->graph, variable->type);
		reason = d2c_check_variable(symbols, variable, entry, &symbol, size);
		if (reason)
			d2c_ledger_lose(writer->ledger, entry->symbol, reason);
		else
			chosen[count++] =
				(struct d2c_keyed){ place_of(&symbol, tls_start, size), i };
	}
	return count;
}

static void prefetch_variable(const struct d2c_symbols *symbols, uint32_t index)
{
	D2C_PREFETCH_WHOLE(&symbols->definitions->variables.at[index]);
	D2C_PREFETCH_WHOLE(&symbols->entries.at[symbols->variable_entries[index]]);
}

/* Adds the variables of one section, which are in order, and then the section. */
static void add_section(const struct writer *writer, const struct d2c_keyed *chosen, size_t count,
			struct d2c_item *items)
{
	const struct d2c_symbols *symbols = writer->symbols;
	const struct d2c_section *section =
		d2c_object_section_at(symbols->table.object, chosen[0].key >> 32);
	struct d2c_type record = { .kind = D2C_SECTION };

	for (size_t i = 0; i < count; i++) {
		const struct d2c_definition *variable =
			&symbols->definitions->variables.at[chosen[i].value];
		const struct d2c_symbol_entry *entry =
			&symbols->entries.at[symbols->variable_entries[chosen[i].value]];
		uint32_t offset = (uint32_t)chosen[i].key;
		uint32_t size = (uint32_t)d2c_graph_size_of(writer->graph, variable->type);
		/* Entries may not overlap, as those of aliases and merged constants would. */
		bool is_listed = section && offset >= record.size;
		d2c_id id;

		prefetch_variable(symbols,
				  chosen[D2C_MIN(i + D2C_LOOKUP_BATCH / 2, count - 1)].value);
		/* Linux would take a per-CPU variable that no section lists for an ordinary one. */
		if (!is_listed && writer->options.rules == D2C_RULES_KERNEL) {
			d2c_ledger_lose(
				writer->ledger, entry->symbol,
				"variables left out because they have no bytes of their own");
			continue;
		}
		id = add_definition(writer, variable, entry, variable->type,
				    variable->flags & D2C_EXTERNAL);
		if (is_listed) {
			items[record.item_count++] =
				(struct d2c_item){ 0, id, d2c_entry_value(offset, size) };
			record.size = offset + size;
		}
	}
	if (section) {
		record.name = d2c_names_add(writer->graph->names, section->name);
		record.size = D2C_MIN(section->size, UINT32_MAX);
		d2c_graph_add(writer->graph, &record, items);
	}
}

/* False without memory. */
static bool add_variables(const struct writer *writer)
{
	size_t most = writer->symbols->definitions->variables.count + 1;
	struct d2c_keyed *chosen = malloc(most * sizeof(*chosen));
	struct d2c_item *items = malloc(most * sizeof(*items));
	size_t count = chosen && items ? choose_variables(writer, chosen) : 0;
	bool ok = chosen && items && d2c_sort_keyed(chosen, count);

	for (size_t start = 0, end = 0; ok && start < count; start = end) {
		while (end < count && chosen[end].key >> 32 == chosen[start].key >> 32)
			end++;
		add_section(writer, chosen + start, end - start, items);
	}
	free(chosen);
	free(items);
	return ok;
}

bool d2c_symbols_add_records(const struct d2c_symbols *symbols,
			     const struct d2c_record_options *options, struct d2c_graph *graph,
			     struct d2c_accounts accounts, struct d2c_error *err)
{
	struct d2c_ledger ledger;
	struct writer writer = { symbols, *options, graph, &ledger };
	bool ok = d2c_ledger_open(&ledger, symbols, &symbols->table, accounts);

	if (options->rules == D2C_RULES_AUTO)
		writer.options.rules =
			d2c_object_is_linux(symbols->object) ? D2C_RULES_KERNEL : D2C_RULES_EXACT;
	d2c_graph_reserve(
		graph,
		symbols->definitions->functions.count + symbols->definitions->variables.count, 0);
	add_functions(&writer);
	if (options->variables != D2C_VARIABLES_NONE || accounts.lists_untyped)
		ok = ok && add_variables(&writer);
	if (!d2c_ledger_close(&ledger) || !ok)
		return d2c_fail_memory(err);
	if (symbols->definitions->sites.count &&
	    !d2c_add_site_records(symbols, writer.options.rules, graph, accounts.losses))
		return d2c_fail_memory(err);
	return d2c_graph_ok(graph, err);
}
