#include "converter/load/source.h"

#include "object/boot_image.h"

#include <string.h>

static bool is_container(struct d2c_bytes head)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (d2c_formats[i]->has_magic(head))
			return true;
	return false;
}

static bool has_types(struct d2c_bytes head)
{
	return is_container(head) || d2c_is_boot_image(head);
}

static bool decompress(struct d2c_contents *contents, struct d2c_error *err)
{
	struct d2c_buffer inside = { 0 };
	const struct d2c_codec *codec;

	if (!d2c_find_codec(contents->bytes, &codec, err))
		return false;
	return !codec ||
	       d2c_contents_replace(
		       contents, &inside,
		       d2c_decompress_if(codec, contents->bytes, has_types, &inside, err), err);
}

/* `object` is the kernel as an ELF file, or NULL if it is none. */
static struct d2c_bytes find_in_kernel(struct d2c_bytes kernel, const struct d2c_object *object)
{
	struct d2c_bytes found = { 0 };

	for (size_t i = 0; !found.size && i < D2C_FORMAT_COUNT; i++) {
		const struct d2c_format *format = d2c_formats[i];
		const struct d2c_section *section = d2c_filled_section(object, format->section);

		if (format->find_embedded && section)
			found = d2c_section_stored_bytes(object, section);
		else if (format->find_embedded && !(object && object->section_count))
			found = format->find_embedded(kernel);
	}
	return found;
}

/* Replaces a kernel with its container, which is a tenth of its size. */
static bool keep_container(struct d2c_input *input, struct d2c_error *err)
{
	struct d2c_bytes kernel = input->bare.bytes, found;
	struct d2c_buffer container = { 0 };
	struct d2c_object *object = NULL;

	if (d2c_is_elf(kernel) && !d2c_object_from_memory(kernel, input->path, NULL, &object, err))
		return d2c_fail_within(err, "the boot image's kernel");
	found = find_in_kernel(kernel, object);
	d2c_object_close(object);
	if (!is_container(found))
		return d2c_fail(err, "the boot image holds no types; build the kernel with "
				     "CONFIG_DEBUG_INFO_BTF");
	d2c_put_bytes(&container, found.data, found.size);
	return d2c_contents_replace(&input->bare, &container,
				    !container.failed || d2c_fail_memory(err), err);
}

bool d2c_input_open(struct d2c_input *input, const char *path, struct d2c_error *err)
{
	*input = (struct d2c_input){ .path = path };
	if (d2c_object_open_else_read(path, &input->object, &input->bare, err))
		return true;
	if (err->code != D2C_ERROR_NOT_ELF || !decompress(&input->bare, err))
		return false;
	if (is_container(input->bare.bytes))
		return true;
	if (d2c_is_boot_image(input->bare.bytes))
		return d2c_unpack_boot_image(&input->bare, err) && keep_container(input, err);
	return d2c_fail_as(err, D2C_ERROR_NOT_ELF, "not an ELF file, nor " D2C_FORMAT_NAMES);
}

static bool check_input(const struct d2c_input *input, struct d2c_error *err)
{
	return input->object ? d2c_object_check(input->object, err)
			     : d2c_contents_check(&input->bare, err);
}

void d2c_input_close(struct d2c_input *input)
{
	d2c_object_close(input->object);
	d2c_contents_free(&input->bare);
	*input = (struct d2c_input){ 0 };
}

/* The parent's file, which another format may have opened already. NULL on failure. */
static const struct d2c_input *open_parent(struct d2c_parents *parents, size_t index,
					   const char *path, struct d2c_error *err)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++) {
		const struct d2c_input *input = parents->containers[i].input;

		if (input && strcmp(input->path, path) == 0)
			return input;
	}
	return d2c_input_open(&parents->inputs[index], path, err) ? &parents->inputs[index] : NULL;
}

static bool read_parent(struct d2c_parents *parents, const struct d2c_format *format,
			const char *path, struct d2c_names *names, struct d2c_error *err)
{
	size_t index = d2c_format_index(format);
	struct d2c_container *parent = &parents->containers[index];
	const struct d2c_input *input = open_parent(parents, index, path, err);

	if (!input || !d2c_container_open(parent, input, format, err))
		return false;
	if (parent->is_child || parent->is_distilled)
		return d2c_fail(err, "its %s is itself a child; name its own parent instead",
				format->name);
	return names ? d2c_container_read(parent, names, NULL, err)
		     : d2c_container_index(parent, err);
}

bool d2c_parents_read(struct d2c_parents *parents, const struct d2c_format *format,
		      const char *path, struct d2c_names *names, struct d2c_error *err)
{
	return read_parent(parents, format, path, names, err) ||
	       d2c_fail_within(err, "parent %s", path);
}

bool d2c_parents_check(const struct d2c_parents *parents, struct d2c_error *err)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		if (!check_input(&parents->inputs[i], err))
			return d2c_fail_within(err, "parent %s", parents->inputs[i].path);
	return true;
}

void d2c_parents_close(struct d2c_parents *parents)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++) {
		d2c_container_close(&parents->containers[i]);
		d2c_input_close(&parents->inputs[i]);
	}
}

bool d2c_source_open(struct d2c_source *source, const char *path, const char *parent_path,
		     struct d2c_error *err)
{
	*source = (struct d2c_source){ .parent_path = parent_path };
	d2c_names_init(&source->names, NULL);
	return d2c_input_open(&source->input, path, err);
}

const struct d2c_format *d2c_source_default_format(const struct d2c_source *source)
{
	const struct d2c_format *const *format = d2c_preferred_formats;

	while (*format != &d2c_dwarf_format && !d2c_input_holds(&source->input, *format))
		format++;
	return *format;
}

bool d2c_source_parent(struct d2c_source *source, const struct d2c_format *format,
		       const struct d2c_container **out, struct d2c_error *err)
{
	*out = &source->parents.containers[d2c_format_index(format)];
	return d2c_parents_read(&source->parents, format, source->parent_path, &source->names, err);
}

bool d2c_source_container(struct d2c_source *source, const struct d2c_format *format,
			  struct d2c_container **out, struct d2c_error *err)
{
	struct d2c_container *container = *out = &source->containers[d2c_format_index(format)];

	return d2c_container_open(container, &source->input, format, err) &&
	       (!container->is_child || !source->parent_path ||
		d2c_source_parent(source, format, &container->parent, err));
}

bool d2c_source_check(const struct d2c_source *source, struct d2c_error *err)
{
	return check_input(&source->input, err) && d2c_parents_check(&source->parents, err);
}

void d2c_source_close(struct d2c_source *source)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		d2c_container_close(&source->containers[i]);
	d2c_parents_close(&source->parents);
	d2c_names_free(&source->names);
	d2c_input_close(&source->input);
}
