#include "converter/ctftools/merge.h"

#include "converter/ctftools/link_symbols.h"
#include "converter/emit.h"
#include "converter/file.h"
#include "dedup/merge.h"
#include "object/data_model.h"

#include <stdlib.h>

/* The types of one input; its symbols are those from `first_symbol` on. */
struct part {
	struct d2c_graph graph;
	size_t first_symbol, symbol_count;
};

struct merger {
	const struct d2c_converter *converter;
	const struct d2c_merge_request *request;
	struct d2c_result *result;
	struct d2c_file *file;
	const struct d2c_object *output; /* the image of `file` */
	struct d2c_names names;
	D2C_ARRAY(struct part) parts;
	struct d2c_input_symbols symbols;
	struct d2c_graph merged;
};

/* Such a container, as of assembly, has lost nothing if symbols were stripped afterwards. */
static bool types_no_symbol(const struct d2c_ctf_view *view)
{
	for (uint32_t i = 0; i < view->object_count; i++)
		if (d2c_ctf_object_at(view, i))
			return false;
	for (uint32_t i = 0; i < view->function_count; i++)
		if (d2c_ctf_function_at(view, i).kind != D2C_CTF_UNKNOWN)
			return false;
	return true;
}

static bool add_part(struct merger *m, struct d2c_container *container, struct d2c_error *err)
{
	const struct d2c_ctf_view *view = d2c_ctf_view_of(container);
	struct part part = { .first_symbol = m->symbols.list.count };
	struct d2c_symbol_types symbols = { 0 };
	struct d2c_error stale;
	bool without_symbols = types_no_symbol(view) && !d2c_ctf_check_symbols(view, &stale);
	d2c_id first_own;
	bool ok =
		d2c_container_read(container, &m->names, without_symbols ? NULL : &symbols, err) &&
		d2c_ctf_format.raise(container->graph, symbols.types, &part.graph, &first_own,
				     err) &&
		d2c_input_symbols_add(&m->symbols, &symbols, err);

	part.symbol_count = symbols.slots.count;
	ok = ok && (D2C_PUSH(&m->parts, part) || d2c_fail_memory(err));
	if (!ok)
		d2c_graph_free(&part.graph);
	d2c_symbol_types_free(&symbols);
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
	return !source || d2c_fail(err,
				   "File does not contain CTF data, but was made from %s; convert "
				   "it first, or allow that with -m",
				   source);
}

static bool add_object(struct merger *m, struct d2c_object *object, struct d2c_error *err)
{
	const struct d2c_input input = { .path = object->path, .object = object };
	struct d2c_container container;
	bool ok = d2c_container_open(&container, &input, &d2c_ctf_format, err);

	if (!ok)
		ok = err->code == D2C_ERROR_NO_CONTAINER && check_may_lack_ctf(m, object, err);
	else if (object->big_endian != m->output->big_endian ||
		 object->is_64_bit != m->output->is_64_bit)
		ok = d2c_fail(err, "has another byte order or word size than %s",
			      m->request->output);
	else if (container.is_child)
		ok = d2c_fail(err,
			      "its CTF is a child of '%s', and cannot be merged; name the objects "
			      "that it was made from",
			      d2c_ctf_view_of(&container)->parent_name);
	else
		ok = add_part(m, &container, err);
	d2c_container_close(&container);
	return ok || (object->member && d2c_fail_within(err, "member %s", object->member));
}

static bool add_file(struct merger *m, const char *path, struct d2c_error *err)
{
	const struct d2c_file_options how = { .read_only = true };
	struct d2c_file *file;
	bool ok = d2c_file_open(path, &how, &file, err);

	if (!ok && m->request->skips_bitcode && err->code == D2C_ERROR_NOT_ELF &&
	    d2c_is_bitcode_file(path))
		return true;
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
		inputs[i].roots.count = part->symbol_count;
		inputs[i].roots.at =
			part->symbol_count ? m->symbols.types.at + part->first_symbol : NULL;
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
	struct d2c_emission emission;
	bool ok = d2c_emission_init(&emission, m->converter, D2C_FORMAT_CTF, m->output, m->result,
				    err) &&
		  d2c_link_symbols(&m->symbols, m->output, &emission.target.symbols,
				   &emission.result->losses, err) &&
		  d2c_emit(&emission, &m->merged, err) &&
		  d2c_emission_deliver(&emission, m->file, 0, err) &&
		  (!m->converter->options.strip_debug ||
		   d2c_edits_remove_debug(d2c_file_edits(m->file, 0), err)) &&
		  d2c_file_commit(m->file, err);

	d2c_emission_free(&emission);
	return ok;
}

static bool open_output(struct merger *m, struct d2c_error *err)
{
	const struct d2c_container *parent = d2c_converter_parent(m->converter, D2C_FORMAT_CTF);
	const char *label = m->converter->options.formats.ctf.label;

	if (parent && label && m->request->needs_parents_label &&
	    strcmp(label, d2c_ctf_view_of(parent)->label) != 0)
		return d2c_fail(err, "the label '%s' is not that of parent %s, which is '%s'",
				label, parent->input->path, d2c_ctf_view_of(parent)->label);
	if (!d2c_open_for_conversion(m->converter, m->request->output, &m->file, err))
		return false;
	if (d2c_file_is_archive(m->file))
		return d2c_fail(
			err, "an archive cannot receive merged CTF; name the result of the link");
	m->output = d2c_file_image(m->file, 0);
	d2c_graph_init(&m->merged, &m->names, d2c_object_pointer_size(m->output));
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
		return true;
	return (merge_parts(m, err) && write_output(m, err)) ||
	       d2c_fail_within(err, "%s", request->output);
}

bool d2c_merge_files(const struct d2c_converter *converter, const struct d2c_merge_request *request,
		     struct d2c_result *result, struct d2c_error *err)
{
	struct merger m = { .converter = converter,
			    .request = request,
			    .result = result,
			    .symbols.names = &m.names };
	bool ok;

	*result = (struct d2c_result){ 0 };
	d2c_names_init(&m.names, &converter->names);
	ok = merge(&m, err);
	d2c_file_close(m.file);
	for (size_t i = 0; i < m.parts.count; i++)
		d2c_graph_free(&m.parts.at[i].graph);
	free(m.parts.at);
	d2c_input_symbols_free(&m.symbols);
	d2c_graph_free(&m.merged);
	d2c_names_free(&m.names);
	return ok;
}
