/* A build converts one module at a time, and reading its kernel would be most of each run. */
#pragma once

#include "btf/read.h"

/*
 * Reads only what a child whose names are all in `names` could share with a base, which for a
 * kernel and one module is a small part. One nameless variable stands for every other type.
 * The result has no view.
 */
bool d2c_btf_read_excerpt(struct d2c_btf *btf, const struct d2c_btf_view *base,
			  struct d2c_names *names, unsigned pointer_size, struct d2c_error *err);
/* Gives a child of an excerpt the ids of a child of the base. It is then fit only for encoding. */
void d2c_btf_rebase(const struct d2c_btf *excerpt, struct d2c_graph *child);
