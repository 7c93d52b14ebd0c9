#include "converter/emit.h"

#include "btf/distill.h"
#include "btf/encode.h"
#include "converter/internal.h"
#include "ctf/encode.h"
#include "ctf/lower.h"
#include "dedup/minimise.h"
#include "support/clock.h"
#include "support/texts.h"

#include <stdio.h>
#include <string.h>

#define DEFAULT_LABEL "dwarf2ctf"

enum {
	BTF_ALIGNMENT = 4,
};

/* A graph in a format's terms. It has its own pool, since the neutral one is shared. */
struct lowered {
	struct d2c_names names;
	struct d2c_graph graph;
	struct d2c_losses losses;
	const struct d2c_stored *parent; /* once reduced; may be NULL, or `excerpt` */
	struct d2c_stored excerpt;
};

static void lowered_init(struct lowered *lowered, const struct d2c_graph *neutral)
{
	*lowered = (struct lowered){ 0 };
	d2c_names_init(&lowered->names, neutral->names);
	d2c_graph_init(&lowered->graph, &lowered->names, neutral->pointer_size);
}

static void lowered_free(struct lowered *lowered)
{
	d2c_losses_free(&lowered->losses);
	d2c_stored_free(&lowered->excerpt);
	d2c_graph_free(&lowered->graph);
	d2c_names_free(&lowered->names);
}

void d2c_emission_free(struct d2c_emission *emission)
{
	d2c_buffer_free(&emission->container);
	d2c_buffer_free(&emission->distilled_base);
	d2c_losses_free(&emission->result.losses);
}

/* The container of the format's parent, or NULL. */
static const struct d2c_stored *parent_of(const struct d2c_emission *emission,
					  enum d2c_format format)
{
	const struct d2c_stored *parent = &emission->converter->parents[format].stored;

	return parent->input ? parent : NULL;
}

/* The index of the parent: the converter's, or one of an excerpt, which the caller then frees. */
static const struct d2c_parent_index *index_parent(const struct d2c_emission *emission,
						   enum d2c_format format, struct lowered *lowered,
						   struct d2c_parent_index **own,
						   struct d2c_error *err)
{
	if (lowered->parent->graph)
		return d2c_indexer_wait(emission->converter->indexers[format], err);
	if (!d2c_parent_excerpt(lowered->parent, &lowered->names, &lowered->excerpt, err))
		return NULL;
	lowered->parent = &lowered->excerpt;
	return d2c_parent_index_new(lowered->excerpt.graph, own, err) ? *own : NULL;
}

/* Leaves only the types that the container must hold itself, each once. */
static bool reduce(struct d2c_emission *emission, enum d2c_format format, struct lowered *lowered,
		   d2c_id *roots, size_t root_count, struct d2c_error *err)
{
	const struct d2c_object *object = emission->object;
	struct d2c_parent_index *own_index = NULL;
	struct d2c_graph child = { 0 };
	double start = d2c_now();

	if (!d2c_minimise(&lowered->graph, roots, root_count, err))
		return false;
	d2c_lap(&start, &emission->result.seconds[D2C_STAGE_MINIMISE]);
	lowered->parent = parent_of(emission, format);
	if (!lowered->parent)
		return true;

	const struct d2c_parent_index *index =
		index_parent(emission, format, lowered, &own_index, err);
	bool ok = index && d2c_parent_check(lowered->parent, object, object->big_endian, err) &&
		  d2c_subtract(index, &lowered->graph, &child, roots, root_count, err);

	d2c_parent_index_free(own_index);
	d2c_graph_free(&lowered->graph);
	lowered->graph = child;
	d2c_lap(&start, &emission->result.seconds[D2C_STAGE_SUBTRACT]);
	return ok;
}

static bool finish(struct d2c_emission *emission, const struct lowered *lowered,
		   struct d2c_error *err)
{
	struct d2c_format_result *result = &emission->result;

	for (size_t i = 0; i < lowered->losses.list.count; i++) {
		const struct d2c_loss *loss = &lowered->losses.list.at[i];

		d2c_losses_add(&result->losses, loss->reason, "%s", loss->subject);
	}
	if (lowered->losses.failed || result->losses.failed)
		return d2c_fail_memory(err);
	result->bytes = emission->container.size + emission->distilled_base.size;
	result->written = true;
	return true;
}

bool d2c_open_ctf_symtab(const struct d2c_object *object, bool dynsym, struct d2c_symtab *table,
			 struct d2c_error *err)
{
	const struct d2c_section *section = dynsym ? d2c_object_section_of_type(object, SHT_DYNSYM)
						   : d2c_object_symbol_section(object);

	if (dynsym && !section)
		return d2c_fail(err, "there is no .dynsym to index CTF by; leave out --dynsym");
	return d2c_symtab_open(object, section, table, err);
}

static bool encode_ctf(struct d2c_emission *emission, const struct d2c_graph *graph,
		       const struct d2c_ctf_symbols *symbols, struct d2c_error *err)
{
	const struct d2c_convert_options *options = &emission->converter->options;
	const struct d2c_stored *parent = parent_of(emission, D2C_FORMAT_CTF);
	struct d2c_format_result *result = &emission->result;
	struct d2c_ctf_report report;
	struct d2c_ctf_options how = {
		.version = options->ctf_version,
		.big_endian = emission->object->big_endian,
		.compress = !options->no_compress,
		.label = DEFAULT_LABEL,
		.slots = symbols->slots.at,
		.roots = symbols->roots,
		.slot_count = symbols->slots.count,
	};
	double start = d2c_now();

	if (parent) {
		how.version = parent->ctf.header.version;
		how.parent_name = d2c_base_name(parent->input->path);
		how.parent_label = parent->ctf.label;
		if (*parent->ctf.label)
			how.label = parent->ctf.label;
	}
	if (options->label)
		how.label = options->label;
	if (!d2c_ctf_encode(graph, &how, &emission->container, &report, err))
		return false;

	result->version = report.version;
	result->types = report.type_count;
	snprintf(result->why_not_ctf2, sizeof(result->why_not_ctf2), "%s", report.why_not_2);
	for (size_t i = 0; i < symbols->slots.count; i++)
		*(symbols->slots.at[i].is_function ? &result->functions : &result->variables) +=
			symbols->roots[i] != 0;
	d2c_lap(&start, &result->seconds[D2C_STAGE_ENCODE]);
	return true;
}

bool d2c_emit_ctf(struct d2c_emission *emission, struct d2c_ctf_symbols *symbols,
		  struct d2c_error *err)
{
	size_t count = symbols->slots.count;
	double start = d2c_now();
	struct lowered lowered;

	lowered_init(&lowered, emission->neutral);
	bool ok = d2c_ctf_lower(emission->neutral, &lowered.names, &lowered.graph, symbols->roots,
				count, &lowered.losses, err);

	d2c_lap(&start, &emission->result.seconds[D2C_STAGE_LOWER]);
	ok = ok && reduce(emission, D2C_FORMAT_CTF, &lowered, symbols->roots, count, err) &&
	     encode_ctf(emission, &lowered.graph, symbols, err) && finish(emission, &lowered, err);
	lowered_free(&lowered);
	return ok;
}

bool d2c_put_ctf(struct d2c_file *file, size_t image, const struct d2c_emission *emission,
		 const struct d2c_symtab *table, struct d2c_error *err)
{
	const struct d2c_new_section section = {
		.name = D2C_CTF_SECTION,
		.type = SHT_PROGBITS,
		.link = table->section ? table->section->index : 0,
		.alignment = D2C_CTF_ALIGNMENT,
		.contents = d2c_buffer_bytes(&emission->container),
	};

	return d2c_file_put_section(file, image, &section, NULL, err);
}

static size_t count_kind(const struct d2c_graph *graph, enum d2c_kind kind)
{
	size_t count = 0;

	for (size_t i = 0; i < graph->types.count; i++)
		count += graph->types.at[i].kind == kind;
	return count;
}

static size_t count_layouts(const struct d2c_graph *graph)
{
	return count_kind(graph, D2C_STRUCT) + count_kind(graph, D2C_UNION) +
	       count_kind(graph, D2C_TYPEDEF);
}

static bool lower_btf(struct d2c_emission *emission, bool flatten, struct lowered *lowered,
		      struct d2c_error *err)
{
	struct d2c_btf_options options = emission->converter->options.btf;
	double start = d2c_now();

	options.flatten_arrays = flatten;
	if (!d2c_btf_lower(emission->neutral, &options, &lowered->graph, &lowered->losses, err))
		return false;
	d2c_lap(&start, &emission->result.seconds[D2C_STAGE_LOWER]);
	return reduce(emission, D2C_FORMAT_BTF, lowered, NULL, 0, err);
}

/*
 * A child shares a struct with its parent only if both treat arrays alike, and BTF does not record
 * how a parent did. Where it seems to differ from the child's default, both ways are tried.
 */
static struct lowered *choose_lowering(struct d2c_emission *emission, struct lowered *usual,
				       struct lowered *other, struct d2c_error *err)
{
	const struct d2c_converter *converter = emission->converter;
	enum d2c_flattening flattening = converter->options.flattening;
	bool flatten = flattening == D2C_FLATTEN_AUTO ? d2c_object_is_linux(emission->object)
						      : flattening == D2C_FLATTEN_ALWAYS;

	if (!lower_btf(emission, flatten, usual, err))
		return NULL;
	if (flattening != D2C_FLATTEN_AUTO || !parent_of(emission, D2C_FORMAT_BTF) ||
	    converter->parent_nests_arrays != flatten ||
	    !d2c_graph_nests_arrays(emission->neutral, 1))
		return usual;
	if (!lower_btf(emission, !flatten, other, err))
		return NULL;
	return count_layouts(&other->graph) < count_layouts(&usual->graph) ? other : usual;
}

static bool encode_btf(struct d2c_emission *emission, struct lowered *lowered,
		       struct d2c_error *err)
{
	const struct d2c_stored *parent = lowered->parent;
	const struct d2c_graph *graph = &lowered->graph;
	struct d2c_buffer *out = &emission->container, *base = &emission->distilled_base;
	struct d2c_format_result *result = &emission->result;
	double start = d2c_now();

	if (parent == &lowered->excerpt && !emission->converter->options.distill_base)
		d2c_btf_rebase(&parent->btf, &lowered->graph);
	out->big_endian = base->big_endian = emission->object->big_endian;
	if (emission->converter->options.distill_base
		    ? !d2c_btf_distill(graph, base, out, err)
		    : !d2c_btf_encode(graph, parent ? &parent->btf.strings : NULL, out, err))
		return false;
	result->version = D2C_BTF_VERSION;
	result->types = graph->types.count;
	result->functions = count_kind(graph, D2C_FUNC);
	result->variables = count_kind(graph, D2C_VAR);
	d2c_lap(&start, &result->seconds[D2C_STAGE_ENCODE]);
	return true;
}

bool d2c_emit_btf(struct d2c_emission *emission, struct d2c_error *err)
{
	struct lowered usual, other;

	lowered_init(&usual, emission->neutral);
	lowered_init(&other, emission->neutral);

	struct lowered *chosen = choose_lowering(emission, &usual, &other, err);
	bool ok = chosen && encode_btf(emission, chosen, err) && finish(emission, chosen, err);

	lowered_free(&usual);
	lowered_free(&other);
	return ok;
}

static bool put_btf_section(struct d2c_file *file, size_t image, const char *name,
			    const struct d2c_buffer *contents, struct d2c_error *err)
{
	const struct d2c_new_section section = { .name = name,
						 .type = SHT_PROGBITS,
						 .alignment = BTF_ALIGNMENT,
						 .contents = d2c_buffer_bytes(contents) };

	return d2c_file_put_section(file, image, &section, NULL, err);
}

bool d2c_put_btf(struct d2c_file *file, size_t image, const struct d2c_emission *emission,
		 struct d2c_error *err)
{
	if (!put_btf_section(file, image, D2C_BTF_SECTION, &emission->container, err))
		return false;
	if (emission->distilled_base.size)
		return put_btf_section(file, image, D2C_BTF_BASE_SECTION, &emission->distilled_base,
				       err);
	/* Readers would take an old base for that of the new container. */
	return d2c_file_remove_section(file, image, D2C_BTF_BASE_SECTION, err);
}
