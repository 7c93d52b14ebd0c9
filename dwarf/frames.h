/* Call frame information, which says of each address where the frame of its function starts. */
#pragma once

#include "graph/definitions.h"
#include "object/object.h"

/*
 * Restates each argument that counts from D2C_CALL_FRAME: from a register where the .debug_frame or
 * .eh_frame of either file gives one, else from D2C_FRAME_BASE. `debug_file` may be NULL.
 */
bool d2c_resolve_call_frames(const struct d2c_object *object, const struct d2c_object *debug_file,
			     struct d2c_definitions *definitions, struct d2c_error *err);
