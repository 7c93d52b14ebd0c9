/* From a neutral graph to a container's bytes: lower, minimise, subtract the parent, encode. */
#pragma once

#include "converter/converter.h"
#include "converter/result.h"
#include "object/write/file.h"

/* One container on its way into an object. A zeroed one may be freed. */
struct d2c_emission {
	const struct d2c_converter *converter;
	size_t format; /* its index */
	struct d2c_target target;
	struct d2c_encoded encoded;
	struct d2c_format_result *result;
};

/*
 * Where the format has symbols by slot, this sets the table of `target.symbols`, and the caller
 * then gives their types. Counts, losses and times go to the format's part of `result`. Without an
 * object there is no table, and the caller sets the target's byte order.
 */
bool d2c_emission_init(struct d2c_emission *emission, const struct d2c_converter *converter,
		       size_t format, const struct d2c_object *object, struct d2c_result *result,
		       struct d2c_error *err);
/* `neutral` has a pool that extends the converter's. It is only read, so threads may share it. */
bool d2c_emit(struct d2c_emission *emission, const struct d2c_graph *neutral,
	      struct d2c_error *err);
/* Puts the container into the image, or writes it bare if that was asked for: then `file` may be
 * NULL. */
bool d2c_emission_deliver(const struct d2c_emission *emission, struct d2c_file *file, size_t image,
			  struct d2c_error *err);
void d2c_emission_free(struct d2c_emission *emission);
