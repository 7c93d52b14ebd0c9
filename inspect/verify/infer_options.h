/*
 * What a BTF container shows of the options that wrote it, since they are not stored.
 *
 * Where the records fit two settings of an option, `diff` has the likelier one and `ambiguities`
 * names the option. A zeroed struct has the defaults, and nothing ambiguous.
 */
#pragma once

#include "inspect/diff/options.h"

enum d2c_ambiguity {
	/* No function is global: the kernel's rules, or a file whose typed ones are all static. */
	D2C_AMBIGUOUS_RULES = 1 << 0,
	/* Only the per-CPU section is listed, but some variable is not in it. */
	D2C_AMBIGUOUS_VARIABLES = 1 << 1,
	/* Only the parent has the attribute of arena pointers, which a child may share. */
	D2C_AMBIGUOUS_KFUNC_ATTRIBUTES = 1 << 2,
};

struct d2c_inferred_options {
	struct d2c_diff_options diff;
	bool has_type_tags;
	unsigned ambiguities;
};

/* `stored` is the container's graph as it was read, and `object` the file that holds it. */
struct d2c_inferred_options d2c_infer_btf_options(const struct d2c_graph *stored,
						  const struct d2c_object *object);
/* The same options, with the other setting for each of `ambiguities`. */
struct d2c_inferred_options d2c_other_settings(struct d2c_inferred_options inferred,
					       unsigned ambiguities);
