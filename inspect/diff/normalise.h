/*
 * A file's types in the terms of the format that it is compared with: lowered to that format and
 * raised again. What a format cannot say is then missing from both sides alike.
 */
#pragma once

#include "converter/load/types.h"

/* How much a record has to do with the file, which may be the child of a far larger parent. */
enum d2c_ownership {
	D2C_INHERITED,
	D2C_REACHED, /* the parent's, but an own record leads to it */
	D2C_OWN,
};

struct d2c_normalised {
	const struct d2c_graph *graph; /* the file's, or `raised` */
	uint8_t *ownership;	       /* by id */
	bool *is_used;		       /* by id: an own or reached record has an edge to it */

	/* Private. */
	struct d2c_names names;
	struct d2c_graph raised;
};

/* `side` is zeroed, borrows `types` and must not move. The caller frees it, even on failure. */
bool d2c_normalise(const struct d2c_types *types, const struct d2c_types *other,
		   const struct d2c_format_options *options, struct d2c_normalised *side,
		   struct d2c_error *err);
void d2c_normalised_free(struct d2c_normalised *side);
