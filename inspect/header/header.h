/*
 * A graph as a C header that gcc and clang compile, for the graph's target, to the same layouts.
 *
 * libbpf's btf_dump is not used: in version 1.1 it gives a packed enum 4 bytes, which moves all
 * that follows one, and it can say only what BTF can.
 */
#pragma once

#include "format/format.h"
#include "inspect/select.h"
#include "support/buffer.h"

/*
 * Appends the records in `roots` with all that they need, or with NULL every type and kfunc.
 * `input`, which the graph was read from, decides the include guard.
 */
bool d2c_put_header(const struct d2c_catalog *catalog, const d2c_id_list *roots,
		    const struct d2c_input *input, struct d2c_buffer *out, struct d2c_error *err);
