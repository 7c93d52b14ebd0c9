#include "converter/load.h"

#include "btf/distill.h"
#include "btf/raise.h"
#include "converter/analysis.h"
#include "converter/stored.h"
#include "ctf/raise.h"
#include "support/threads.h"

#include <stdlib.h>
#include <string.h>

struct d2c_loaded_state {
	struct d2c_loaded loaded;
	char *path;
	struct d2c_input input;
	struct d2c_analysis analysis;
	struct d2c_names names;
	struct d2c_parent parent;
	struct d2c_stored stored;
	struct d2c_ctf_symbols ctf_symbols;
};

static bool load_dwarf(struct d2c_loaded_state *state, const struct d2c_load_options *options,
		       struct d2c_error *err)
{
	struct d2c_analysis *analysis = &state->analysis;
	struct d2c_object *object = state->input.object;
	struct d2c_scan_options scan = options->scan;
	struct d2c_result counts = { 0 };

	if (!object)
		return d2c_fail_as(err, D2C_ERROR_NO_DWARF, "no DWARF: this is a bare container");
	if (!scan.threads)
		scan.threads = d2c_cpu_count();
	if (!d2c_analysis_open(analysis, object, options->debug_file, &scan, err) ||
	    !d2c_analysis_run(analysis, &scan, NULL, &counts, err) ||
	    !d2c_symbols_add_records(analysis->symbols, &options->records, &analysis->graph, NULL,
				     err))
		return false;
	state->loaded.graph = analysis->graph;
	state->loaded.big_endian = object->big_endian;
	analysis->graph = (struct d2c_graph){ 0 };
	return true;
}

/* Opens the file's container, and reads the parent if there is a use for one. */
static bool open_container(struct d2c_loaded_state *state, enum d2c_format format,
			   const char *parent_path, struct d2c_error *err)
{
	struct d2c_stored *stored = &state->stored;

	if (!d2c_stored_open(stored, &state->input, format, err))
		return false;
	state->loaded.big_endian = stored->big_endian;
	if (!parent_path || !(stored->is_child || stored->is_distilled))
		return true;
	return d2c_parent_read(&state->parent, parent_path, format, &state->names, err);
}

static const struct d2c_stored *stored_parent(const struct d2c_loaded_state *state)
{
	return state->parent.stored.graph ? &state->parent.stored : NULL;
}

static bool load_ctf(struct d2c_loaded_state *state, const char *parent_path, struct d2c_error *err)
{
	struct d2c_stored *stored = &state->stored;
	struct d2c_loaded *loaded = &state->loaded;
	struct d2c_ctf_symbols *symbols = &state->ctf_symbols;

	if (!open_container(state, D2C_FORMAT_CTF, parent_path, err))
		return false;

	/* After `strip` the types still hold, but the entries would name the wrong symbols. */
	struct d2c_error stale;
	struct d2c_ctf_symbols *wanted =
		stored->ctf.symtab.count && d2c_ctf_check_symbols(&stored->ctf, &stale) ? symbols
											: NULL;
	bool ok = d2c_stored_read(stored, stored_parent(state), &state->names, wanted, err);

	if (ok) {
		d2c_graph_init(&loaded->graph, &state->names, stored->graph->pointer_size);
		ok = d2c_ctf_raise(stored->graph, &loaded->graph, wanted, &loaded->first_own,
				   err) &&
		     d2c_ctf_add_symbol_records(&loaded->graph, symbols, &stored->ctf.symtab, err);
	}
	return ok;
}

static bool load_btf(struct d2c_loaded_state *state, const char *parent_path, struct d2c_error *err)
{
	struct d2c_stored *stored = &state->stored;
	struct d2c_graph relocated = { 0 };

	if (!open_container(state, D2C_FORMAT_BTF, parent_path, err) ||
	    !d2c_stored_read(stored, stored_parent(state), &state->names, NULL, err))
		return false;

	const struct d2c_stored *kernel = stored->is_distilled ? stored_parent(state) : NULL;
	const struct d2c_graph *graph = kernel ? &relocated : stored->graph;
	bool ok = (!kernel || d2c_btf_relocate(stored->graph, kernel->graph, &relocated, err)) &&
		  d2c_btf_raise(graph, &state->loaded.graph, err);

	state->loaded.first_own = graph->first;
	d2c_graph_free(&relocated);
	return ok;
}

enum d2c_source d2c_first_source(const struct d2c_input *input)
{
	if (d2c_input_holds(input, D2C_FORMAT_BTF))
		return D2C_SOURCE_BTF;
	return d2c_input_holds(input, D2C_FORMAT_CTF) ? D2C_SOURCE_CTF : D2C_SOURCE_DWARF;
}

static bool load(struct d2c_loaded_state *state, const struct d2c_load_options *options,
		 struct d2c_error *err)
{
	struct d2c_loaded *loaded = &state->loaded;

	if (!d2c_input_open(&state->input, state->path, err))
		return false;
	loaded->object = state->input.object;
	loaded->source = options->source ? options->source : d2c_first_source(&state->input);
	if (loaded->source == D2C_SOURCE_BTF)
		return load_btf(state, options->parent, err);
	if (loaded->source == D2C_SOURCE_CTF)
		return load_ctf(state, options->parent, err);
	if (load_dwarf(state, options, err))
		return true;
	if (err->code == D2C_ERROR_NO_DWARF && options->source == D2C_SOURCE_ANY)
		d2c_error_prefix(err, "holds no BTF or CTF");
	return false;
}

bool d2c_load_types(const char *path, const struct d2c_load_options *options,
		    struct d2c_loaded **out, struct d2c_error *err)
{
	struct d2c_loaded_state *state = calloc(1, sizeof(*state));

	*out = NULL;
	if (!state)
		return d2c_fail_memory(err);
	state->loaded = (struct d2c_loaded){ .first_own = 1, .state = state };
	d2c_names_init(&state->names, NULL);
	state->path = strdup(path);
	if (state->path ? load(state, options, err) : d2c_fail_memory(err))
		*out = &state->loaded;
	else
		d2c_loaded_free(&state->loaded);
	return *out != NULL;
}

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
			*type = !*type || *type == function->type ? function->type : UINT32_MAX;
	}
	for (uint32_t i = 1; i < table->count; i++) {
		struct d2c_symbol symbol = d2c_symtab_get(table, i);
		d2c_name name =
			d2c_names_find(&analysis->names, symbol.name, strcspn(symbol.name, "@"));

		if (name && symbol.raw_section == SHN_UNDEF && by_name[name] != UINT32_MAX)
			types[i] = by_name[name];
	}
	free(by_name);
	return true;
}

static bool types_by_address(const struct d2c_loaded *loaded, const struct d2c_symtab *table,
			     d2c_id *types, struct d2c_error *err)
{
	struct d2c_ctf_symbols symbols = { 0 };
	struct d2c_analysis *analysis = &loaded->state->analysis;
	size_t count;
	bool ok;

	/* The symbols were matched to the graph where it lay before it was handed over. */
	analysis->graph = loaded->graph;
	ok = d2c_list_ctf_slots(table, &symbols.slots, err) &&
	     d2c_symbols_slot_types(analysis->symbols, table, &symbols.roots, &count, err);
	analysis->graph = (struct d2c_graph){ 0 };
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

		if ((type->kind == D2C_FUNC || type->kind == D2C_VAR) &&
		    !claims[type->name].records++)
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
		return types_by_address(loaded, &table, *types, err);
	if (loaded->source == D2C_SOURCE_BTF || state->stored.ctf.symtab.section != table.section)
		return types_by_name(&loaded->graph, &table, *types, err);
	spread_over_symbols(&state->ctf_symbols, *types);
	return true;
}

void d2c_loaded_free(struct d2c_loaded *loaded)
{
	if (!loaded)
		return;

	struct d2c_loaded_state *state = loaded->state;

	d2c_graph_free(&loaded->graph);
	d2c_ctf_symbols_free(&state->ctf_symbols);
	d2c_stored_free(&state->stored);
	d2c_parent_free(&state->parent);
	d2c_names_free(&state->names);
	d2c_analysis_free(&state->analysis);
	d2c_input_close(&state->input);
	free(state->path);
	free(state);
}
