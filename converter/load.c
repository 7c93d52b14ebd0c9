#include "converter/load.h"

#include "btf/distill.h"
#include "btf/raise.h"
#include "converter/load_state.h"
#include "ctf/raise.h"
#include "support/threads.h"

#include <stdlib.h>
#include <string.h>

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
	return true;
}

/* Opens the file's container, and reads the parent if there is a use for one. */
static bool open_container(struct d2c_loaded_state *state, enum d2c_format format,
			   const char *parent_path, struct d2c_error *err)
{
	struct d2c_stored *stored = &state->stored;

	if (!d2c_stored_open(stored, &state->input, format, err))
		return false;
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
	struct d2c_ctf_symbols *symbols = &state->ctf_symbols;

	if (!open_container(state, D2C_FORMAT_CTF, parent_path, err))
		return false;

	/* After `strip` the types still hold, but the entries would name the wrong symbols. */
	struct d2c_error stale;
	struct d2c_ctf_symbols *wanted =
		stored->ctf.symtab.count && d2c_ctf_check_symbols(&stored->ctf, &stale) ? symbols
											: NULL;

	if (!d2c_stored_read(stored, stored_parent(state), &state->names, wanted, err))
		return false;
	d2c_graph_init(&state->raised, &state->names, stored->graph->pointer_size);
	if (!d2c_ctf_raise(stored->graph, &state->raised, wanted, &state->loaded.first_own, err) ||
	    !d2c_ctf_add_symbol_records(&state->raised, symbols, &stored->ctf.symtab, err))
		return false;
	state->loaded.graph = state->raised;
	return true;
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
		  d2c_btf_raise(graph, &state->raised, err);

	state->loaded.graph = state->raised;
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

void d2c_loaded_free(struct d2c_loaded *loaded)
{
	if (!loaded)
		return;

	struct d2c_loaded_state *state = loaded->state;

	d2c_graph_free(&state->raised);
	d2c_ctf_symbols_free(&state->ctf_symbols);
	d2c_stored_free(&state->stored);
	d2c_parent_free(&state->parent);
	d2c_names_free(&state->names);
	d2c_analysis_free(&state->analysis);
	d2c_input_close(&state->input);
	free(state->path);
	free(state);
}
