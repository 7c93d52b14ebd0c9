/*
 * What a BTF container shows of the options that wrote it, since they are not stored.
 *
 * Where the records fit two settings of an option, `records` has the likelier one and `doubts`
 * names the option. A zeroed struct, which suits CTF, has the defaults and no doubts.
 */
#pragma once

#include "inspect/diff/diff.h"

enum d2c_doubt {
	/* No function is global: the kernel's rules, or a file whose typed ones are all static. */
	D2C_DOUBT_RULES = 1 << 0,
	/* Only the per-CPU section is listed, but some variable is not in it. */
	D2C_DOUBT_VARIABLES = 1 << 1,
	/* Only the parent has the attribute of arena pointers, which a child may share. */
	D2C_DOUBT_KFUNC_ATTRIBUTES = 1 << 2,
};

struct d2c_habits {
	struct d2c_diff_options diff;
	struct d2c_record_options records; /* for BTF, its `rules` is not D2C_RULES_AUTO */
	unsigned doubts;
};

/* `stored` is the container's graph as it was read, and `object` the file that holds it. */
struct d2c_habits d2c_btf_habits(const struct d2c_graph *stored, const struct d2c_object *object);
/* The same habits, with the other setting for each of `doubts`. */
struct d2c_habits d2c_other_habits(struct d2c_habits habits, unsigned doubts);
