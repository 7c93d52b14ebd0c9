/*
 * Reads BTF into a graph that has the container's own ids, in the terms of btf/lower.h.
 *
 * - The graph has passed d2c_graph_check().
 * - A record of a kind that only the layout section knows is a D2C_OPAQUE without a size.
 * - The names borrow the container's bytes, which must outlive the pool.
 * - A d2c_btf must not be moved while a child refers to it. It may be shared between threads.
 */
#pragma once

#include "btf/choose.h"

struct d2c_btf {
	struct d2c_btf_view view;
	struct d2c_graph graph;
	struct d2c_btf_strings strings; /* empty for split BTF */
	D2C_ARRAY(uint32_t) base_ids;	/* in an excerpt: by id, and for its end, the base's */
};

/*
 * Reads a d2c_btf that is zeroed but for its open view, and adds its names to `names`. If it is
 * split, `base` has been read into that pool or its base. With `pointer_size` 0 it is taken from
 * the size of `long`. The result is to be freed even on failure.
 */
bool d2c_btf_read(struct d2c_btf *btf, const struct d2c_btf *base, struct d2c_names *names,
		  unsigned pointer_size, struct d2c_error *err);
/*
 * The same for a .BTF.base section, which is then the parent of the .BTF beside it. Its structs,
 * unions and enums have a size but no items, and are flagged D2C_PARTIAL.
 */
bool d2c_btf_read_distilled(struct d2c_btf *btf, struct d2c_names *names, unsigned pointer_size,
			    struct d2c_error *err);
/* Accepts a zeroed struct. */
void d2c_btf_free(struct d2c_btf *btf);

/*
 * Reads of a base, into the child's pool, only what d2c_btf_choose() gives. A nameless variable
 * stands for each other type that this part refers to. Where a part will not do, all is read, and
 * `base_ids` stays empty.
 */
bool d2c_btf_read_excerpt(struct d2c_btf *btf, const struct d2c_btf_view *base,
			  const struct d2c_btf_survey *survey, const struct d2c_graph *child,
			  unsigned pointer_size, struct d2c_error *err);
/* Gives a child of an excerpt the ids of a child of the base. It is then fit only for encoding. */
void d2c_btf_rebase(const struct d2c_btf *excerpt, struct d2c_graph *child);
