#include "converter/load/source.h"

#include "object/boot_image.h"
#include "support/texts.h"

#include <stdio.h>
#include <string.h>

#define SYSFS_BTF "/sys/kernel/btf/"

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

static bool open_as_parent(struct d2c_parents *parents, const struct d2c_format *format,
			   const char *path, struct d2c_error *err)
{
	size_t index = d2c_format_index(format);
	struct d2c_container *parent = &parents->containers[index];
	const struct d2c_input *input = open_parent(parents, index, path, err);

	if (!input || !d2c_container_open(parent, input, format, err))
		return false;
	if (parent->is_archive)
		return d2c_fail(err, "its %s is an archive; name a file that has one container",
				format->name);
	return !parent->is_joined ||
	       d2c_fail(err, "its %s is several containers that a linker joined; convert it first",
			format->name);
}

static bool check_is_root(const struct d2c_container *parent, struct d2c_error *err)
{
	return !(parent->is_child || parent->is_distilled) ||
	       d2c_fail(err, "its %s is itself a child; name its own parent instead",
			parent->format->name);
}

bool d2c_parents_read(struct d2c_parents *parents, const struct d2c_format *format,
		      const char *path, struct d2c_names *names, struct d2c_error *err)
{
	struct d2c_container *parent = &parents->containers[d2c_format_index(format)];

	return (open_as_parent(parents, format, path, err) && check_is_root(parent, err) &&
		(!names || d2c_container_read(parent, names, NULL, err))) ||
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

/* There a module is a child of the kernel, and NAME.inline of NAME. */
static void default_to_sysfs(struct d2c_source *source, const char *path)
{
	const char *suffix = strrchr(path, '.');

	if (!source->grandparent_path)
		source->grandparent_path = SYSFS_BTF "vmlinux";
	if (source->parent_path)
		return;
	source->parent_path = SYSFS_BTF "vmlinux";
	if (suffix && strcmp(suffix, ".inline") == 0) {
		snprintf(source->sysfs_parent, sizeof(source->sysfs_parent), "%.*s",
			 (int)(suffix - path), path);
		source->parent_path = source->sysfs_parent;
	}
}

bool d2c_source_open(struct d2c_source *source, const char *path, const char *parent_path,
		     const char *grandparent_path, struct d2c_error *err)
{
	*source = (struct d2c_source){ .parent_path = parent_path,
				       .grandparent_path = grandparent_path };
	if (d2c_after_prefix(path, SYSFS_BTF))
		default_to_sysfs(source, path);
	d2c_names_init(&source->names, NULL);
	return d2c_input_open(&source->input, path, err);
}

bool d2c_source_open_on(struct d2c_source *source, const char *path, struct d2c_object *object,
			const char *parent_path, const struct d2c_names *base_names,
			struct d2c_error *err)
{
	bool ok = object || d2c_source_open(source, path, parent_path, NULL, err);

	if (object)
		*source = (struct d2c_source){ { path, .object = object },
					       parent_path,
					       .borrows_object = true };
	d2c_names_init(&source->names, base_names);
	return ok;
}

const struct d2c_format *d2c_source_default_format(const struct d2c_source *source)
{
	const struct d2c_object *object = source->input.object;

	for (size_t i = 0; i < D2C_COUNT_OF(d2c_preferred_formats); i++) {
		const struct d2c_format *format = d2c_preferred_formats[i];

		if (format == &d2c_dwarf_format ? object && d2c_object_has_dwarf(object)
						: d2c_input_holds(&source->input, format))
			return format;
	}
	return &d2c_dwarf_format;
}

/* A distilled parent is not relocated: its child goes by the ids that it has in the file. */
static bool attach_grandparent(struct d2c_source *source, struct d2c_container *parent,
			       struct d2c_error *err)
{
	size_t index = d2c_format_index(parent->format);

	if (!parent->format->has_grandchildren || !source->containers[index].is_child)
		return check_is_root(parent, err);
	if (!parent->is_child)
		return true;
	if (!source->grandparent_path)
		return d2c_fail(err,
				"its %s is itself a child; name its own parent instead, or for a "
				"chain of three, before it",
				parent->format->name);
	parent->parent = &source->grandparents.containers[index];
	return d2c_parents_read(&source->grandparents, parent->format, source->grandparent_path,
				&source->names, err);
}

bool d2c_source_parent(struct d2c_source *source, const struct d2c_format *format,
		       const struct d2c_container **out, struct d2c_error *err)
{
	struct d2c_container *parent = &source->parents.containers[d2c_format_index(format)];
	const struct d2c_container *known = source->known_parent;

	*out = known;
	if (known && known->format == format && known->graph &&
	    strcmp(known->input->path, source->parent_path) == 0)
		return true;
	*out = parent;
	return (open_as_parent(&source->parents, format, source->parent_path, err) &&
		attach_grandparent(source, parent, err) &&
		d2c_container_read(parent, &source->names, NULL, err)) ||
	       d2c_fail_within(err, "parent %s", source->parent_path);
}

/* Adds to the error that a format is missing. Two formats are called CTF, and easily confused. */
static bool name_what_it_holds(const struct d2c_input *input, struct d2c_error *err)
{
	const struct d2c_error lack = *err;

	for (size_t i = 0; lack.code == D2C_ERROR_NO_CONTAINER && i < D2C_FORMAT_COUNT; i++)
		if (d2c_input_holds(input, d2c_formats[i]))
			return d2c_fail_as(err, lack.code, "%s, but %s", lack.text,
					   d2c_formats[i]->name);
	return false;
}

bool d2c_source_container(struct d2c_source *source, const struct d2c_format *format,
			  struct d2c_container **out, struct d2c_error *err)
{
	struct d2c_container *container = *out = &source->containers[d2c_format_index(format)];

	if (!d2c_container_open(container, &source->input, format, err))
		return name_what_it_holds(&source->input, err);
	container->options = source->options ? d2c_options_of(source->options, format) : NULL;
	return !container->is_child || !source->parent_path ||
	       d2c_source_parent(source, format, &container->parent, err);
}

bool d2c_source_check(const struct d2c_source *source, struct d2c_error *err)
{
	return check_input(&source->input, err) && d2c_parents_check(&source->parents, err) &&
	       d2c_parents_check(&source->grandparents, err);
}

void d2c_source_close(struct d2c_source *source)
{
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		d2c_container_close(&source->containers[i]);
	d2c_parents_close(&source->parents);
	d2c_parents_close(&source->grandparents);
	d2c_names_free(&source->names);
	if (!source->borrows_object)
		d2c_input_close(&source->input);
}
