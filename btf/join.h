/* A linker puts the .BTF sections of its inputs end to end, each with its own header and ids. */
#pragma once

#include "support/buffer.h"

/*
 * Appends one container with the records of all the parts, numbered on from part to part. Fails if
 * a part is split, since nothing says from what.
 */
bool d2c_btf_join(struct d2c_bytes parts, struct d2c_buffer *out, struct d2c_error *err);
