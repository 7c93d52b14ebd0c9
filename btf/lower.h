/*
 * Restates a neutral graph in BTF's terms: one record for each that the container will hold.
 *
 * - An integer has at most one of SIGNED, CHAR and BOOL. An array has one item, its index type.
 * - D2C_FORMAT_FLAG is kind_flag on a struct or union, and marks an enum that is an ENUM64.
 *   D2C_SIGNED is an enum's kind_flag, and D2C_ATTRIBUTE a tag's. There are no other flags.
 * - The forward of an enum stands for an ENUM of 4 bytes without enumerators.
 * - Names are identifiers, and type tags come before qualifiers and typedefs.
 * - What BTF cannot say keeps its size and place, and is reported as a loss.
 * - The result may hold equal records: minimise it before it is encoded.
 */
#pragma once

#include "graph/graph.h"
#include "graph/losses.h"

/* Whether to write [2][3] as [6]. An array of a typedef of an array stays as it is. */
enum d2c_flattening {
	D2C_FLATTEN_AUTO, /* see format.c; d2c_btf_lower() takes it for never */
	D2C_FLATTEN_ALWAYS,
	D2C_FLATTEN_NEVER,
};

/* A zeroed struct gives the defaults. */
struct d2c_btf_options {
	enum d2c_flattening flattening;
	/* For kernels that predate a kind. A float becomes an integer of its name and size, and
	 * every enum an unsigned ENUM whose values are cut to 32 bits. */
	bool no_floats, no_enum64, no_type_tags, no_decl_tags;
	bool replace; /* a .BTF that is in use */
	bool distill_base;
	bool layout;	/* write that section */
	bool for_linux; /* treat arrays as a kernel's, whatever the object is */
};

/* By id, whether each name of a pool is an identifier. */
struct d2c_btf_checked_names {
	d2c_name end;
	bool is_identifier[];
};

/* For a pool that many graphs extend, and for free(). NULL without memory. */
struct d2c_btf_checked_names *d2c_btf_check_names(const struct d2c_names *pool);

/*
 * `neutral` has no parent, and is only read. `lowered` is initialised and empty, with a pool that
 * is the neutral graph's or extends it. `checked` is of a base of that pool. It and `losses` may be
 * NULL.
 */
bool d2c_btf_lower(const struct d2c_graph *neutral, const struct d2c_btf_options *options,
		   const struct d2c_btf_checked_names *checked, struct d2c_graph *lowered,
		   struct d2c_losses *losses, struct d2c_error *err);
