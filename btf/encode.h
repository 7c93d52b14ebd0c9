/* Writes a lowered graph as BTF. Records keep their ids, and strings come in order of first use. */
#pragma once

#include "btf/read.h"
#include "support/buffer.h"

/*
 * Appends the container to `out`, in the buffer's byte order. A graph with a parent gives split
 * BTF, and `shared` is then the strings of the d2c_btf that holds that parent; else it is NULL.
 */
bool d2c_btf_encode(const struct d2c_graph *graph, const struct d2c_btf_strings *shared,
		    struct d2c_buffer *out, struct d2c_error *err);
/* Encodes a graph without a parent, and gives its strings. The caller frees strings->offsets. */
bool d2c_btf_encode_base(const struct d2c_graph *graph, struct d2c_btf_strings *strings,
			 struct d2c_buffer *out, struct d2c_error *err);

/* These are for a buffer that holds one container, from the functions above. */
uint32_t d2c_btf_string_size(const struct d2c_buffer *container);
/* Inserts a layout section for the kinds up to `last`. */
bool d2c_btf_add_layout(struct d2c_buffer *container, enum d2c_btf_kind last,
			struct d2c_error *err);
