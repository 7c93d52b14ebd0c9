/*
 * The two sides of a diff, interned in one table with every edge to a named type cut.
 *
 * - Equal shapes mean "spelled the same", so no difference reaches a type's users.
 * - Spellings that C takes for the same get one shape: the order of qualifiers, whether an array
 *   or its elements carry them, "long int" and "long", a parameter's own qualifiers.
 */
#pragma once

#include "graph/shapes.h"
#include "inspect/catalog.h"
#include "inspect/diff/diff.h"
#include "inspect/diff/normalise.h"
#include "inspect/diff/symbols.h"

/* An id of the shape table, with the qualifiers in the low bits. */
typedef uint32_t d2c_shape;
enum {
	D2C_QUALIFIER_BITS = 3
};

static inline d2c_shape d2c_unqualified(d2c_shape shape)
{
	return shape >> D2C_QUALIFIER_BITS << D2C_QUALIFIER_BITS;
}

struct d2c_compared {
	d2c_shape use;	      /* as the types that refer to it see it */
	d2c_shape definition; /* of a subject: its own record, body and all; else 0 */
	d2c_id next;	      /* among the unpaired definitions of its name */
	bool is_paired;
};

struct d2c_diff_side {
	const struct d2c_types *types;
	struct d2c_interface interface; /* empty unless interfaces are compared */
	struct d2c_normalised normal;
	const struct d2c_graph *graph; /* the normalised one */
	struct d2c_catalog catalog;
	struct d2c_compared *records; /* by id */
	d2c_name *common_names;	      /* by name; 0 until it is asked for */
};

/* The definitions that have one shape. */
struct d2c_twins {
	d2c_id ids[2]; /* on each side, the one that is most the file's own */
	bool is_repeated;
	bool is_named, is_reached; /* by the patterns; by a function or variable that they take */
};

struct d2c_comparison {
	const struct d2c_diff_options *options;
	struct d2c_diff_side sides[2];
	bool symbols_by_slot, widths_in_types; /* in the format of either side */
	bool flatten, compare_sections;
	bool compare_linkage[D2C_KIND_COUNT];

	struct d2c_names names;
	struct d2c_shapes shapes;
	D2C_ARRAY(struct d2c_twins) twins; /* by id of the shape table */
	bool failed;			   /* for want of memory */
};

/* Fills in the records of a side whose graph and catalog are ready. */
void d2c_intern_side(struct d2c_comparison *c, struct d2c_diff_side *side);
d2c_name d2c_common_name(struct d2c_comparison *c, struct d2c_diff_side *side, d2c_name name);
/* The shape of a member's type, as far as both formats keep it. */
d2c_shape d2c_member_shape(const struct d2c_comparison *c, const struct d2c_diff_side *side,
			   const struct d2c_item *member);

static inline struct d2c_twins *d2c_twins_of(const struct d2c_comparison *c,
					     const struct d2c_diff_side *side, d2c_id id)
{
	return &c->twins.at[side->records[id].definition >> D2C_QUALIFIER_BITS];
}
