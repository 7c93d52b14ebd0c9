/*
 * The one way to read a container: open it, set its parent if it has one, then index or read it.
 *
 * - It borrows its input and its parent. Close it even after a failure; it may be zeroed.
 * - Its graph is read only on request, since `dump` prints records that make no sense as one.
 */
#pragma once

#include "format/format.h"

/* The section of that name if it has contents, else NULL. `object` may be NULL. */
const struct d2c_section *d2c_filled_section(const struct d2c_object *object, const char *name);
bool d2c_input_holds(const struct d2c_input *input, const struct d2c_format *format);

/* Fails with D2C_ERROR_NO_CONTAINER if the input holds none of that format. */
bool d2c_container_open(struct d2c_container *container, const struct d2c_input *input,
			const struct d2c_format *format, struct d2c_error *err);
/* Makes its records accessible where they lie, unless they are already. */
bool d2c_container_index(struct d2c_container *container, struct d2c_error *err);
/* Indexes it, and reads its graph. The parent has been read into `names` or its base. */
bool d2c_container_read(struct d2c_container *container, struct d2c_names *names,
			struct d2c_symbol_types *symbols, struct d2c_error *err);
/* For a format with read_excerpt(): indexes a parent, and makes it ready for excerpts. */
bool d2c_container_survey(struct d2c_container *parent, struct d2c_error *err);
/* The excerpt then stands in for the parent. */
bool d2c_container_excerpt(const struct d2c_container *parent, const struct d2c_graph *child,
			   struct d2c_container *excerpt, struct d2c_error *err);
void d2c_container_close(struct d2c_container *container);

/* Fails for a child that has been given no parent. */
bool d2c_check_has_parent(const struct d2c_container *container, struct d2c_error *err);
/* Fails if the parent is for another byte order or word size. `child` may be NULL, if bare. */
bool d2c_check_parent_fits(const struct d2c_container *parent, const struct d2c_object *child,
			   bool big_endian, struct d2c_error *err);
