#include "format/container.h"

#include "object/data_model.h"

#include <stdlib.h>

const struct d2c_section *d2c_filled_section(const struct d2c_object *object, const char *name)
{
	const struct d2c_section *section = object ? d2c_object_section(object, name) : NULL;

	return section && section->size && section->type != SHT_NOBITS ? section : NULL;
}

bool d2c_input_holds(const struct d2c_input *input, const struct d2c_format *format)
{
	return input->object ? d2c_filled_section(input->object, format->section) != NULL
			     : format->has_magic(input->bare.bytes);
}

static bool add_state(struct d2c_container *container, struct d2c_error *err)
{
	container->state = calloc(1, container->format->state_size);
	return container->state || d2c_fail_memory(err);
}

static bool copy_bytes(struct d2c_container *container, struct d2c_error *err)
{
	d2c_put_bytes(&container->copy, container->bytes.data, container->bytes.size);
	container->bytes = d2c_buffer_bytes(&container->copy);
	return !container->copy.failed || d2c_fail_memory(err);
}

bool d2c_container_open(struct d2c_container *container, const struct d2c_input *input,
			const struct d2c_format *format, struct d2c_error *err)
{
	const struct d2c_section *section = d2c_filled_section(input->object, format->section);

	*container = (struct d2c_container){ format, input, .bytes = input->bare.bytes };
	if (!d2c_input_holds(input, format))
		return d2c_fail_as(err, D2C_ERROR_NO_CONTAINER, "holds no %s", format->name);
	if (section && !d2c_object_section_bytes(input->object, section, &container->bytes, err))
		return false;
	if (input->copies_containers && !copy_bytes(container, err))
		return false;
	return add_state(container, err) && format->open(container, err);
}

bool d2c_container_index(struct d2c_container *container, struct d2c_error *err)
{
	if (!container->is_indexed)
		container->is_indexed = container->format->index(container, err);
	return container->is_indexed;
}

bool d2c_container_read(struct d2c_container *container, struct d2c_names *names,
			struct d2c_symbol_types *symbols, struct d2c_error *err)
{
	if (!d2c_check_has_parent(container, err))
		return false;
	if (container->is_child &&
	    !d2c_check_parent_fits(container->parent, container->input->object,
				   container->big_endian, err))
		return false;
	if (!d2c_container_index(container, err))
		return false;
	if (container->format->read(container, names, symbols, err))
		return true;
	if (container->is_child && err->code != D2C_ERROR_NO_MEMORY)
		d2c_error_prefix(err, "wrong parent, or damaged");
	return false;
}

bool d2c_container_survey(struct d2c_container *parent, struct d2c_error *err)
{
	return (d2c_container_index(parent, err) && parent->format->survey(parent, err)) ||
	       d2c_fail_within(err, "parent %s", parent->input->path);
}

bool d2c_container_excerpt(const struct d2c_container *parent, const struct d2c_graph *child,
			   struct d2c_container *excerpt, struct d2c_error *err)
{
	*excerpt = *parent;
	excerpt->copy = (struct d2c_buffer){ 0 };
	return (add_state(excerpt, err) &&
		parent->format->read_excerpt(parent, child, excerpt, err)) ||
	       d2c_fail_within(err, "parent %s", parent->input->path);
}

void d2c_container_close(struct d2c_container *container)
{
	if (container->state)
		container->format->close(container);
	free(container->state);
	d2c_buffer_free(&container->copy);
	*container = (struct d2c_container){ 0 };
}

bool d2c_check_has_parent(const struct d2c_container *container, struct d2c_error *err)
{
	return !container->is_child || container->parent ||
	       d2c_fail(err, "its %s is a child: name the parent with --parent",
			container->format->name);
}

bool d2c_check_parent_fits(const struct d2c_container *parent, const struct d2c_object *child,
			   bool big_endian, struct d2c_error *err)
{
	const struct d2c_input *input = parent->input;
	unsigned word = input->object ? d2c_object_pointer_size(input->object)
				      : d2c_graph_implied_pointer_size(parent->graph);

	if (parent->big_endian != big_endian)
		return d2c_fail(err, "parent %s has another byte order: it is %s, this file %s",
				input->path, d2c_byte_order_name(parent->big_endian),
				d2c_byte_order_name(big_endian));
	if (child && word && word != d2c_object_pointer_size(child))
		return d2c_fail(err,
				"parent %s has another word size: it is %u-bit, this file %u-bit",
				input->path, 8 * word, 8 * d2c_object_pointer_size(child));
	return true;
}
