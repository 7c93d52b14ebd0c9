#include "converter/ctftools/merge.h"

#include "converter/ctftools/link_symbols.h"
#include "converter/emit.h"
#include "converter/internal.h"
#include "ctf/raise.h"
#include "dedup/merge.h"

#include <stdlib.h>

/* The types of one input; its symbols are the offers from `first_offer` on. */
struct part {
	struct d2c_graph graph;
	size_t first_offer, offer_count;
};

struct merger {
	const struct d2c_converter *converter;
	const struct d2c_merge_request *request;
	struct d2c_result *result;
	struct d2c_file *file;
	const struct d2c_object *output; /* the image of `file` */
	struct d2c_names names;
	D2C_ARRAY(struct part) parts;
	struct d2c_offers offers;
	struct d2c_graph merged;
};

static bool add_part(struct merger *m, const struct d2c_ctf_view *view, struct d2c_error *err)
{
	struct part part = { .first_offer = m->offers.list.count };
	struct d2c_ctf_symbols symbols = { 0 };
	struct d2c_graph stored;
	bool ok;

	d2c_graph_init(&stored, &m->names, m->merged.pointer_size);
	d2c_graph_init(&part.graph, &m->names, m->merged.pointer_size);
	ok = d2c_ctf_read(view, &stored, &symbols, err) &&
	     d2c_ctf_raise(&stored, &part.graph, &symbols, NULL, err) &&
	     d2c_offers_add(&m->offers, &view->symtab, &symbols, err);
	part.offer_count = symbols.slots.count;
	ok = ok && (D2C_PUSH(&m->parts, part) || d2c_fail_memory(err));
	if (!ok)
		d2c_graph_free(&part.graph);
	d2c_graph_free(&stored);
	d2c_ctf_symbols_free(&symbols);
	return ok;
}

static bool check_may_lack_ctf(const struct merger *m, const struct d2c_object *object,
			       struct d2c_error *err)
{
	struct d2c_symtab table;
	const char *source;

	if (!d2c_symtab_open(object, d2c_object_symbol_section(object), &table, err))
		return false;
	source = d2c_find_undescribed_source(&table, NULL, &m->request->excused);
	return !source ||
	       d2c_fail(err,
			"made from %s, but holds no CTF; convert it first, or allow that with -m",
			source);
}

static bool add_object(struct merger *m, const struct d2c_object *object, struct d2c_error *err)
{
	struct d2c_ctf_view view;
	bool ok = d2c_ctf_view_open_object(&view, object, err);

	if (!ok)
		ok = err->code == D2C_ERROR_NO_CONTAINER && check_may_lack_ctf(m, object, err);
	else if (object->big_endian != m->output->big_endian ||
		 object->is_64_bit != m->output->is_64_bit)
		ok = d2c_fail(err, "has another byte order or word size than %s",
			      m->request->output);
	else if (view.is_child)
		ok = d2c_fail(err,
			      "its CTF is a child of '%s', and cannot be merged; name the objects "
			      "that it was made from",
			      view.parent_name);
	else
		ok = add_part(m, &view, err);
	d2c_ctf_view_close(&view);
	return ok || (object->member && d2c_fail_within(err, "member %s", object->member));
}

static bool add_file(struct merger *m, const char *path, struct d2c_error *err)
{
	const struct d2c_file_options how = { .read_only = true };
	struct d2c_file *file;
	bool ok = d2c_file_open(path, &how, &file, err);

	for (size_t i = 0; ok && i < d2c_file_image_count(file); i++)
		ok = add_object(m, d2c_file_image(file, i), err);
	d2c_file_close(file);
	return ok || d2c_fail_within(err, "%s", path);
}

static bool merge_parts(struct merger *m, struct d2c_error *err)
{
	struct d2c_merge_input *inputs = calloc(m->parts.count, sizeof(*inputs));
	bool ok;

	if (!inputs)
		return d2c_fail_memory(err);
	for (size_t i = 0; i < m->parts.count; i++) {
		const struct part *part = &m->parts.at[i];

		inputs[i].graph = &part->graph;
		inputs[i].root_count = part->offer_count;
		inputs[i].roots = part->offer_count ? m->offers.types.at + part->first_offer : NULL;
		m->result->shapes += part->graph.types.count;
	}
	ok = d2c_merge(inputs, m->parts.count, &m->merged, err);
	m->result->objects = m->parts.count;
	m->result->types = m->merged.types.count;
	free(inputs);
	return ok;
}

static bool write_output(struct merger *m, struct d2c_error *err)
{
	const struct d2c_convert_options *options = &m->converter->options;
	struct d2c_emission emission = { .converter = m->converter,
					 .object = m->output,
					 .neutral = &m->merged };
	struct d2c_ctf_symbols symbols = { 0 };
	struct d2c_symtab table;
	bool ok = d2c_open_ctf_symtab(m->output, options->dynsym, &table, err) &&
		  d2c_offers_take(&m->offers, m->output, &table, &symbols, &emission.result.losses,
				  err) &&
		  d2c_emit_ctf(&emission, &symbols, err) &&
		  d2c_put_ctf(m->file, 0, &emission, &table, err) &&
		  (!options->strip_debug || d2c_file_remove_debug_sections(m->file, 0, err)) &&
		  d2c_file_commit(m->file, err);

	m->result->formats[D2C_FORMAT_CTF] = emission.result;
	emission.result = (struct d2c_format_result){ 0 };
	d2c_emission_free(&emission);
	d2c_ctf_symbols_free(&symbols);
	return ok;
}

static bool open_output(struct merger *m, struct d2c_error *err)
{
	const struct d2c_stored *parent = &m->converter->parents[D2C_FORMAT_CTF].stored;
	const char *label = m->converter->options.label;

	if (parent->graph && label && m->request->needs_parents_label &&
	    strcmp(label, parent->ctf.label) != 0)
		return d2c_fail(err, "the label '%s' is not that of parent %s, which is '%s'",
				label, parent->input->path, parent->ctf.label);
	if (!d2c_open_for_conversion(m->converter, m->request->output, &m->file, err))
		return false;
	if (d2c_file_is_archive(m->file))
		return d2c_fail(
			err, "an archive cannot receive merged CTF; name the result of the link");
	m->output = d2c_file_image(m->file, 0);
	d2c_graph_init(&m->merged, &m->names, d2c_object_word_size(m->output));
	return true;
}

static bool merge(struct merger *m, struct d2c_error *err)
{
	const struct d2c_merge_request *request = m->request;

	if (!open_output(m, err))
		return d2c_fail_within(err, "%s", request->output);
	for (size_t i = 0; i < request->input_count; i++)
		if (!add_file(m, request->inputs[i], err))
			return false;
	if (!m->parts.count)
		return d2c_fail_as(
			err, D2C_ERROR_NO_CONTAINER,
			"%s: no input holds CTF; convert them first, or allow that with -m",
			request->output);
	return (merge_parts(m, err) && write_output(m, err)) ||
	       d2c_fail_within(err, "%s", request->output);
}

bool d2c_merge_files(const struct d2c_converter *converter, const struct d2c_merge_request *request,
		     struct d2c_result *result, struct d2c_error *err)
{
	struct merger m = { .converter = converter,
			    .request = request,
			    .result = result,
			    .offers.names = &m.names };
	bool ok;

	*result = (struct d2c_result){ 0 };
	d2c_names_init(&m.names, d2c_converter_names(converter));
	ok = merge(&m, err);
	d2c_file_close(m.file);
	for (size_t i = 0; i < m.parts.count; i++)
		d2c_graph_free(&m.parts.at[i].graph);
	free(m.parts.at);
	d2c_offers_free(&m.offers);
	d2c_graph_free(&m.merged);
	d2c_names_free(&m.names);
	return ok;
}
