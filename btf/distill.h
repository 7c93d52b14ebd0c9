/*
 * A distilled base lets a module's BTF outlive the kernel it was built against. It names the
 * kernel's types that the module uses, and the module's BTF is split against it instead.
 */
#pragma once

#include "graph/graph.h"
#include "support/buffer.h"

/* Appends .BTF.base to `base` and .BTF to `split`, for a lowered graph that has a parent. */
bool d2c_btf_distill(const struct d2c_graph *child, struct d2c_buffer *base,
		     struct d2c_buffer *split, struct d2c_error *err);

/*
 * Does what the kernel does when it loads such a module. `module` was read as the child of its
 * distilled base, into a pool that is the kernel's or extends it. Initialises `relocated` as a
 * child of `kernel`; the caller frees it, even on failure.
 */
bool d2c_btf_relocate(const struct d2c_graph *module, const struct d2c_graph *kernel,
		      struct d2c_graph *relocated, struct d2c_error *err);
