#include "converter/load/types.h"

#include "dedup/minimise.h"
#include "graph/arrays.h"
#include "graph/misfits.h"

#include <stdlib.h>

static struct d2c_types *new_types(const struct d2c_format *format, const struct d2c_input *input)
{
	struct d2c_types *types = calloc(1, sizeof(*types));

	if (types)
		*types = (struct d2c_types){ format, input->object, .first_own = 1 };
	return types;
}

static bool types_of_dwarf(const struct d2c_source *source, const struct d2c_load_options *options,
			   struct d2c_types **out, struct d2c_error *err)
{
	const struct d2c_input *input = &source->input;
	struct d2c_dwarf_types *dwarf;

	*out = new_types(&d2c_dwarf_format, input);
	if (!*out)
		return d2c_fail_memory(err);
	dwarf = &(*out)->dwarf;
	(*out)->graph = &dwarf->graph;
	return d2c_dwarf_types_open(dwarf, input->object, options->debug_file, &options->scan,
				    err) &&
	       d2c_dwarf_types_read(dwarf, options->scan, source->names.base, err) &&
	       d2c_symbols_add_records(dwarf->symbols, &options->records, &dwarf->graph,
				       D2C_NO_ACCOUNTS, err);
}

static bool raise_container(struct d2c_container *container, bool keeps_graph,
			    struct d2c_types *types, struct d2c_error *err)
{
	const struct d2c_format *format = container->format;

	if (format->raise_in_place && !keeps_graph && !container->graph->parent) {
		types->graph = format->raise_in_place(container, err);
		return types->graph;
	}
	types->graph = &types->raised;
	return format->raise(container->graph, types->symbols.types, types->graph,
			     &types->first_own, err);
}

static bool types_of_container(struct d2c_container *container, struct d2c_names *names,
			       bool keeps_graph, struct d2c_types **out, struct d2c_error *err)
{
	const struct d2c_format *format = container->format;
	struct d2c_types *types = *out = new_types(format, container->input);
	bool has_slots = format->symbols_by_slot && format->fits_symtab(container);

	if (!types)
		return d2c_fail_memory(err);
	return d2c_container_read(container, names, has_slots ? &types->symbols : NULL, err) &&
	       raise_container(container, keeps_graph, types, err) &&
	       (!container->reverses_arrays || d2c_graph_reverse_arrays(types->graph, err)) &&
	       (!container->is_child ||
		d2c_check_fit_of_parent(types->graph, types->first_own, err)) &&
	       d2c_symbol_types_add_records(&types->symbols, types->graph, err);
}

bool d2c_types_of_container(struct d2c_container *container, struct d2c_names *names,
			    struct d2c_types **out, struct d2c_error *err)
{
	return types_of_container(container, names, true, out, err);
}

/* Each part has its own copy of the common types, and the places of variables before the link. */
static bool merge_parts(struct d2c_graph *graph, struct d2c_error *err)
{
	for (size_t i = 0; i < graph->types.count; i++)
		if (graph->types.at[i].kind == D2C_SECTION || graph->types.at[i].kind == D2C_SITES)
			graph->types.at[i].item_count = 0;
	return d2c_minimise(graph, (struct d2c_roots){ 0 }, err);
}

static bool has_debug_file(struct d2c_object *object, const struct d2c_load_options *options)
{
	struct d2c_dwarf_types dwarf;
	struct d2c_error err;
	bool found =
		d2c_dwarf_types_open(&dwarf, object, options->debug_file, &options->scan, &err);

	d2c_dwarf_types_free(&dwarf);
	return found || err.code != D2C_ERROR_NO_DWARF;
}

const struct d2c_format *d2c_choose_format(struct d2c_source *source,
					   const struct d2c_load_options *options)
{
	const struct d2c_format *format =
		options->format ? options->format : d2c_source_default_format(source);
	struct d2c_object *object = source->input.object;

	source->options = &options->formats;
	/* What is written only when named comes after DWARF, wherever that lies. */
	if (!options->format && format != &d2c_dwarf_format && !format->by_default && object &&
	    has_debug_file(object, options))
		return &d2c_dwarf_format;
	return format;
}

bool d2c_types_of_source(struct d2c_source *source, const struct d2c_load_options *options,
			 struct d2c_types **out, struct d2c_error *err)
{
	const struct d2c_format *format = d2c_choose_format(source, options);
	struct d2c_container *container;

	*out = NULL;
	if (format != &d2c_dwarf_format)
		return d2c_source_container(source, format, &container, err) &&
		       (!container->is_distilled || !source->parent_path ||
			d2c_source_parent(source, format, &container->parent, err)) &&
		       types_of_container(container, &source->names, source->is_parent, out, err) &&
		       (!(container->is_joined || container->is_archive) ||
			merge_parts((*out)->graph, err));
	if (types_of_dwarf(source, options, out, err))
		return true;
	if (err->code == D2C_ERROR_NO_DWARF && !options->format)
		d2c_error_prefix(err, "holds no " D2C_FORMAT_NAMES_AS_PREFERRED);
	return false;
}

static bool types_with_source(const char *path, struct d2c_object *object,
			      const struct d2c_load_options *options, struct d2c_types **out,
			      struct d2c_error *err)
{
	struct d2c_source *source = malloc(sizeof(*source));

	*out = NULL;
	if (!source)
		return d2c_fail_memory(err);
	if ((object ? d2c_source_open_on(source, path, object, options->parent, NULL, err)
		    : d2c_source_open(source, path, options->parent, options->grandparent, err)) &&
	    d2c_types_of_source(source, options, out, err) && d2c_source_check(source, err)) {
		(*out)->own_source = source;
		return true;
	}
	d2c_types_free(*out);
	*out = NULL;
	d2c_source_close(source);
	free(source);
	return false;
}

bool d2c_types_of_file(const char *path, const struct d2c_load_options *options,
		       struct d2c_types **out, struct d2c_error *err)
{
	return types_with_source(path, NULL, options, out, err);
}

bool d2c_types_of_object(struct d2c_object *object, const struct d2c_load_options *options,
			 struct d2c_types **out, struct d2c_error *err)
{
	return types_with_source(object->path, object, options, out, err);
}

void d2c_types_free(struct d2c_types *types)
{
	if (!types)
		return;
	d2c_graph_free(&types->raised);
	d2c_symbol_types_free(&types->symbols);
	d2c_dwarf_types_free(&types->dwarf);
	if (types->own_source)
		d2c_source_close(types->own_source);
	free(types->own_source);
	free(types);
}
