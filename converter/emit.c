#include "converter/emit.h"

#include "dedup/minimise.h"
#include "dedup/respell.h"
#include "graph/sites.h"
#include "object/write/output.h"
#include "support/clock.h"

#include <stdio.h>
#include <string.h>

enum {
	SECTION_ALIGNMENT = 4,
};

/* A graph in a format's terms. It has its own pool, since the neutral one is shared. */
struct lowered {
	struct d2c_names names;
	struct d2c_graph graph;
	struct d2c_losses losses;
	struct d2c_target target; /* its parent may be `excerpt` */
	struct d2c_container excerpt;
};

bool d2c_emission_init(struct d2c_emission *emission, const struct d2c_converter *converter,
		       size_t format, const struct d2c_object *object, struct d2c_result *result,
		       struct d2c_error *err)
{
	struct d2c_target *target = &emission->target;

	*emission = (struct d2c_emission){ converter, format, .result = &result->formats[format] };
	target->options = d2c_options_of(&converter->options.formats, d2c_formats[format]);
	target->object = object;
	target->big_endian = object && object->big_endian;
	target->has_sites = converter->options.scan.inline_sites;
	target->parent = d2c_converter_parent(converter, format);
	return !object || !d2c_formats[format]->symbols_by_slot ||
	       d2c_formats[format]->choose_symtab(target, &target->symbols.table, err);
}

void d2c_emission_free(struct d2c_emission *emission)
{
	d2c_symbol_types_free(&emission->target.symbols);
	d2c_buffer_free(&emission->encoded.container);
	d2c_buffer_free(&emission->encoded.companion);
}

/* The index of the parent: the converter's, or one of an excerpt, which the caller then frees. */
static const struct d2c_parent_index *index_parent(const struct d2c_emission *emission,
						   struct lowered *lowered,
						   struct d2c_parent_index **own,
						   struct d2c_error *err)
{
	if (lowered->target.parent->graph)
		return d2c_converter_parent_index(emission->converter, emission->format, err);
	if (!d2c_container_excerpt(lowered->target.parent, &lowered->graph, &lowered->excerpt, err))
		return NULL;
	lowered->target.parent = &lowered->excerpt;
	return d2c_parent_index_new(lowered->excerpt.graph, own, err) ? *own : NULL;
}

static bool subtract_parent(const struct d2c_emission *emission, struct lowered *lowered,
			    struct d2c_error *err)
{
	const struct d2c_target *target = &lowered->target;
	struct d2c_parent_index *own_index = NULL;
	const struct d2c_parent_index *index = index_parent(emission, lowered, &own_index, err);
	struct d2c_graph child = { 0 };
	bool ok = index &&
		  d2c_check_parent_fits(target->parent, target->object, target->big_endian, err) &&
		  d2c_subtract(index, &lowered->graph, &child, target->symbols.types, err);

	d2c_parent_index_free(own_index);
	d2c_graph_free(&lowered->graph);
	lowered->graph = child;
	return ok;
}

static bool spell_as_parent(const struct d2c_emission *emission, struct d2c_graph *graph,
			    struct d2c_error *err)
{
	const struct d2c_container *parent = emission->target.parent;
	struct d2c_format_result *result = emission->result;
	d2c_name unshared;

	if (!parent || !d2c_formats[emission->format]->respells_integers)
		return true;
	if (!d2c_respell_base_types(graph, parent->graph, &unshared, err))
		return false;
	snprintf(result->unshared_base_type, sizeof(result->unshared_base_type), "%s",
		 d2c_graph_text(graph, unshared));
	return true;
}

/* Leaves in `lowered`, which is zeroed, the types that the container must hold, each once. */
static bool run_passes(const struct d2c_emission *emission, const struct d2c_graph *neutral,
		       unsigned way, struct lowered *lowered, struct d2c_error *err)
{
	const struct d2c_target *target = &emission->target;
	double start = d2c_now(), *seconds = emission->result->seconds;

	lowered->target = *target;
	lowered->losses.only_counts = emission->converter->options.only_count_losses;
	d2c_names_init(&lowered->names, neutral->names);
	d2c_graph_init(&lowered->graph, &lowered->names, neutral->pointer_size);
	if (!d2c_formats[emission->format]->lower(target, way, neutral, &lowered->graph,
						  &lowered->losses, err) ||
	    !spell_as_parent(emission, &lowered->graph, err))
		return false;
	d2c_lap(&start, &seconds[D2C_STAGE_LOWER]);
	if (!d2c_minimise(&lowered->graph, target->symbols.types, err))
		return false;
	d2c_lap(&start, &seconds[D2C_STAGE_MINIMISE]);
	if (!target->parent)
		return true;
	if (!subtract_parent(emission, lowered, err))
		return false;
	d2c_lap(&start, &seconds[D2C_STAGE_SUBTRACT]);
	return true;
}

static size_t count_layouts(const struct d2c_graph *graph)
{
	size_t count = 0;

	for (size_t i = 0; i < graph->types.count; i++)
		count += d2c_is_aggregate(graph->types.at[i].kind) ||
			 graph->types.at[i].kind == D2C_TYPEDEF;
	return count;
}

static void count_symbols(const struct lowered *lowered, bool by_slot,
			  struct d2c_format_result *result)
{
	const struct d2c_symbol_types *symbols = &lowered->target.symbols;

	result->functions = result->variables = 0;
	for (size_t i = 0; !by_slot && i < lowered->graph.types.count; i++) {
		result->functions += lowered->graph.types.at[i].kind == D2C_FUNC;
		result->variables += lowered->graph.types.at[i].kind == D2C_VAR;
	}
	for (size_t i = 0; i < symbols->slots.count; i++)
		*(symbols->slots.at[i].is_function ? &result->functions : &result->variables) +=
			symbols->types.at[i] != 0;
}

static void count_sites(const struct d2c_graph *graph, struct d2c_format_result *result)
{
	for (d2c_id id = graph->first; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		for (uint32_t i = 0; type->kind == D2C_SITES && i < d2c_site_count(type); i++) {
			result->sites++;
			result->complete_sites += d2c_site_is_complete(
				graph, d2c_site_at(d2c_graph_items(graph, id), i));
		}
	}
}

static bool encode(struct d2c_emission *emission, struct lowered *lowered, struct d2c_error *err)
{
	struct d2c_format_result *result = emission->result;
	struct d2c_encoded *encoded = &emission->encoded;
	double start = d2c_now();

	count_symbols(lowered, d2c_formats[emission->format]->symbols_by_slot, result);
	if (emission->converter->options.scan.inline_sites)
		count_sites(&lowered->graph, result);
	if (!d2c_formats[emission->format]->encode(&lowered->target, &lowered->graph, encoded, err))
		return false;
	d2c_lap(&start, &result->seconds[D2C_STAGE_ENCODE]);
	result->written = true;
	result->version = encoded->version;
	memcpy(result->why_newer, encoded->why_newer, sizeof(result->why_newer));
	memcpy(result->warning, encoded->warning, sizeof(result->warning));
	result->types = encoded->type_count;
	result->bytes = encoded->container.size + encoded->companion.size;
	return d2c_losses_append(&result->losses, &lowered->losses, NULL) || d2c_fail_memory(err);
}

bool d2c_emit(struct d2c_emission *emission, const struct d2c_graph *neutral, struct d2c_error *err)
{
	const struct d2c_format *format = d2c_formats[emission->format];
	struct lowered ways[2] = { 0 }, *best = &ways[0];
	bool ok = run_passes(emission, neutral, 0, &ways[0], err);

	if (ok && format->has_second_way && format->has_second_way(&emission->target, neutral)) {
		ok = run_passes(emission, neutral, 1, &ways[1], err);
		if (count_layouts(&ways[1].graph) < count_layouts(&best->graph))
			best = &ways[1];
	}
	ok = ok && encode(emission, best, err);
	for (size_t i = 0; i < D2C_COUNT_OF(ways); i++) {
		d2c_losses_free(&ways[i].losses);
		d2c_container_close(&ways[i].excerpt);
		d2c_graph_free(&ways[i].graph);
		d2c_names_free(&ways[i].names);
	}
	return ok;
}

bool d2c_emission_deliver(const struct d2c_emission *emission, struct d2c_file *file, size_t image,
			  struct d2c_error *err)
{
	const struct d2c_format *format = d2c_formats[emission->format];
	const char *bare = emission->converter->options.formats.requests[emission->format].file;
	const struct d2c_section *symtab = emission->target.symbols.table.section;
	struct d2c_new_section section = {
		.name = format->section,
		.type = SHT_PROGBITS,
		.link = symtab ? symtab->index : 0,
		.alignment = SECTION_ALIGNMENT,
		.contents = d2c_buffer_bytes(&emission->encoded.container),
	};

	if (bare)
		return d2c_write_bare_file(bare, section.contents, err);

	struct d2c_edits *edits = d2c_file_edits(file, image);

	if (!d2c_edits_put(edits, &section, NULL, err))
		return false;
	section.name = format->companion_section;
	section.contents = d2c_buffer_bytes(&emission->encoded.companion);
	if (section.contents.size)
		return d2c_edits_put(edits, &section, NULL, err);
	/* Readers would take an old companion for that of the new container. */
	return !section.name || d2c_edits_remove(edits, section.name, err);
}
