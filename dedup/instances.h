/*
 * Turning ambiguous shapes into types: an *instance* for each choice of meanings for the clashing
 * names that a shape cites. Its first instance takes its id, and the others are appended.
 */
#pragma once

#include "dedup/clashes.h"
#include "dedup/rows.h"

struct d2c_instances {
	struct d2c_clashes *clashes;
	struct d2c_rows rows; /* a shape, then a variant or 0 for each name that it cites */
	d2c_id_list of_row;   /* by row number less one */
	d2c_id_list of_variant;
	/* These two are by the number of an ambiguous shape. */
	bool *used;	   /* it has an instance; a stub's is a forward that stays */
	uint32_t *meaning; /* for a stub or a hub, the variant that is meant at present */
	bool failed;	   /* for want of memory */
};

/* Adds every instance that a unit holds to the graph. The caller frees them, even on failure. */
bool d2c_instantiate(struct d2c_instances *instances, struct d2c_clashes *clashes);
/* The type that a shape is in a unit that holds it. */
d2c_id d2c_instance_in(struct d2c_instances *instances, d2c_id shape, uint32_t unit);
/* Accepts zeroed instances. */
void d2c_instances_free(struct d2c_instances *instances);
