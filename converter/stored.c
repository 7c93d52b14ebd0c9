#include "converter/stored.h"

const char *d2c_format_name(enum d2c_format format)
{
	return format == D2C_FORMAT_CTF ? "CTF" : "BTF";
}

bool d2c_input_open(struct d2c_input *input, const char *path, struct d2c_error *err)
{
	*input = (struct d2c_input){ .path = path };
	if (d2c_object_open(path, &input->object, err))
		return true;
	if (err->code != D2C_ERROR_NOT_ELF || !d2c_contents_read(path, &input->bare, err))
		return false;
	return d2c_input_holds(input, D2C_FORMAT_CTF) || d2c_input_holds(input, D2C_FORMAT_BTF) ||
	       d2c_fail_as(err, D2C_ERROR_NOT_ELF, "not an ELF file, nor CTF or BTF");
}

void d2c_input_close(struct d2c_input *input)
{
	d2c_object_close(input->object);
	d2c_contents_free(&input->bare);
	*input = (struct d2c_input){ 0 };
}

const struct d2c_section *d2c_filled_section(const struct d2c_object *object, const char *name)
{
	const struct d2c_section *section = object ? d2c_object_section(object, name) : NULL;

	return section && section->size && section->type != SHT_NOBITS ? section : NULL;
}

static const struct d2c_section *container_section(const struct d2c_input *input,
						   enum d2c_format format)
{
	return d2c_filled_section(input->object,
				  format == D2C_FORMAT_CTF ? D2C_CTF_SECTION : D2C_BTF_SECTION);
}

bool d2c_input_holds(const struct d2c_input *input, enum d2c_format format)
{
	if (input->object)
		return container_section(input, format) != NULL;
	return format == D2C_FORMAT_CTF ? d2c_is_ctf(input->bare.bytes)
					: d2c_btf_has_magic(input->bare.bytes);
}

static bool open_ctf(struct d2c_stored *stored, struct d2c_error *err)
{
	const struct d2c_object *object = stored->input->object;

	if (object ? !d2c_ctf_view_open_object(&stored->ctf, object, err)
		   : !d2c_ctf_view_open(&stored->ctf, stored->bytes, err))
		return false;
	stored->big_endian = stored->ctf.big_endian;
	stored->is_child = stored->ctf.is_child;
	return true;
}

static bool open_btf(struct d2c_stored *stored, struct d2c_error *err)
{
	if (!d2c_btf_has_magic(stored->bytes))
		return d2c_fail_at(err, D2C_BTF_SECTION, 0, "not BTF: wrong magic number");
	stored->big_endian = stored->bytes.data[0] == D2C_BTF_MAGIC >> 8;
	stored->is_distilled =
		d2c_filled_section(stored->input->object, D2C_BTF_BASE_SECTION) != NULL;
	stored->is_child = !stored->is_distilled && d2c_btf_is_split(stored->bytes);
	return true;
}

bool d2c_stored_open(struct d2c_stored *stored, const struct d2c_input *input,
		     enum d2c_format format, struct d2c_error *err)
{
	const struct d2c_section *section = container_section(input, format);

	*stored =
		(struct d2c_stored){ .format = format, .input = input, .bytes = input->bare.bytes };
	if (!d2c_input_holds(input, format))
		return d2c_fail_as(err, D2C_ERROR_NO_CONTAINER, "holds no %s",
				   d2c_format_name(format));
	if (section && !d2c_object_section_bytes(input->object, section, &stored->bytes, err))
		return false;
	return format == D2C_FORMAT_CTF ? open_ctf(stored, err) : open_btf(stored, err);
}

/* 0 for a bare container, whose reader then works it out. */
static unsigned known_pointer_size(const struct d2c_input *input)
{
	return input->object ? d2c_object_word_size(input->object) : 0;
}

static bool read_ctf(struct d2c_stored *stored, const struct d2c_stored *parent,
		     struct d2c_names *names, struct d2c_ctf_symbols *symbols,
		     struct d2c_error *err)
{
	struct d2c_graph *graph = &stored->ctf_graph;

	if (parent && !d2c_ctf_check_parent(&stored->ctf, &parent->ctf, err))
		return false;
	if (parent)
		d2c_graph_init_child(graph, names, parent->graph);
	else
		d2c_graph_init(graph, names, d2c_ctf_pointer_size(&stored->ctf));
	if (!d2c_ctf_read(&stored->ctf, graph, symbols, err))
		return false;
	stored->graph = graph;
	return true;
}

static bool read_btf(struct d2c_stored *stored, const struct d2c_stored *parent,
		     struct d2c_names *names, struct d2c_error *err)
{
	const struct d2c_object *object = stored->input->object;
	const struct d2c_btf *base = parent ? &parent->btf : NULL;
	unsigned pointer_size = known_pointer_size(stored->input);

	if (stored->is_distilled) {
		const struct d2c_section *section =
			d2c_filled_section(object, D2C_BTF_BASE_SECTION);
		struct d2c_bytes bytes;

		if (!d2c_object_section_bytes(object, section, &bytes, err) ||
		    !d2c_btf_read_distilled(&stored->distilled_base, bytes, names, pointer_size,
					    err))
			return false;
		base = &stored->distilled_base;
	}
	if (!d2c_btf_read(&stored->btf, stored->bytes, base, names, pointer_size, err))
		return false;
	stored->graph = &stored->btf.graph;
	return true;
}

bool d2c_stored_read(struct d2c_stored *stored, const struct d2c_stored *parent,
		     struct d2c_names *names, struct d2c_ctf_symbols *symbols,
		     struct d2c_error *err)
{
	if (!stored->is_child)
		parent = NULL;
	else if (!parent)
		return d2c_fail(err, "its %s is a child: name the parent with --parent",
				d2c_format_name(stored->format));
	else if (!d2c_parent_check(parent, stored->input->object, stored->big_endian, err))
		return false;
	return stored->format == D2C_FORMAT_CTF ? read_ctf(stored, parent, names, symbols, err)
						: read_btf(stored, parent, names, err);
}

void d2c_stored_free(struct d2c_stored *stored)
{
	d2c_btf_free(&stored->btf);
	d2c_btf_free(&stored->distilled_base);
	d2c_graph_free(&stored->ctf_graph);
	d2c_ctf_view_close(&stored->ctf);
	*stored = (struct d2c_stored){ 0 };
}

static bool read_parent(struct d2c_parent *parent, const char *path, enum d2c_format format,
			struct d2c_names *names, struct d2c_error *err)
{
	if (!d2c_input_open(&parent->input, path, err) ||
	    !d2c_stored_open(&parent->stored, &parent->input, format, err))
		return false;
	if (parent->stored.is_child || parent->stored.is_distilled)
		return d2c_fail(err, "its %s is itself a child; name its own parent instead",
				d2c_format_name(format));
	if (!names)
		return d2c_btf_view_open(&parent->stored.btf.view, parent->stored.bytes, NULL, err);
	return d2c_stored_read(&parent->stored, NULL, names, NULL, err);
}

bool d2c_parent_read(struct d2c_parent *parent, const char *path, enum d2c_format format,
		     struct d2c_names *names, struct d2c_error *err)
{
	*parent = (struct d2c_parent){ 0 };
	return read_parent(parent, path, format, names, err) ||
	       d2c_fail_within(err, "parent %s", path);
}

bool d2c_parent_excerpt(const struct d2c_stored *parent, struct d2c_names *names,
			struct d2c_stored *excerpt, struct d2c_error *err)
{
	*excerpt = *parent;
	excerpt->graph = &excerpt->btf.graph;
	return d2c_btf_read_excerpt(&excerpt->btf, &parent->btf.view, names,
				    known_pointer_size(parent->input), err) ||
	       d2c_fail_within(err, "parent %s", parent->input->path);
}

void d2c_parent_free(struct d2c_parent *parent)
{
	d2c_stored_free(&parent->stored);
	d2c_input_close(&parent->input);
}

static const char *byte_order(bool big_endian)
{
	return big_endian ? "big-endian" : "little-endian";
}

bool d2c_parent_check(const struct d2c_stored *parent, const struct d2c_object *child,
		      bool big_endian, struct d2c_error *err)
{
	const struct d2c_input *input = parent->input;
	unsigned word = input->object ? d2c_object_word_size(input->object)
				      : d2c_graph_size_of_long(parent->graph);

	if (parent->big_endian != big_endian)
		return d2c_fail(err, "parent %s has another byte order: it is %s, this file %s",
				input->path, byte_order(parent->big_endian),
				byte_order(big_endian));
	if (child && word && word != d2c_object_word_size(child))
		return d2c_fail(err,
				"parent %s has another word size: it is %u-bit, this file %u-bit",
				input->path, 8 * word, 8 * d2c_object_word_size(child));
	return true;
}
