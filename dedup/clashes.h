/*
 * Telling apart the meanings of a name that has several definitions. Such a name is *split*.
 *
 * - A *suspect* is a shape that reaches the stub or a definition of a split name without passing
 *   through another stub. Every other shape is exactly one type, and costs nothing here.
 * - A *holder* is a suspect struct, union, enum or typedef. The units that hold it are divided into
 *   *variants*, each of which becomes one type. No two units of a variant own different variants
 *   of a name that the holder cites.
 * - A holding's choice is, for a holder, the unit's variant of it; for a stub, the variant that the
 *   name means in that unit, if that is known.
 */
#pragma once

#include "dedup/namesakes.h"
#include "dedup/shape_units.h"

struct d2c_suspect {
	d2c_id shape;
	bool is_holder;
	d2c_id_list cited;   /* the stubs of the split names that it reaches; a stub cites itself */
	d2c_id_list pending; /* those of them whose variants have changed in this round */
	uint32_t last_walk, last_round;
};

struct d2c_variant {
	d2c_id holder;
	struct d2c_choice *choices; /* one for each stub that the holder cites */
};

struct d2c_clashes {
	struct d2c_graph *graph; /* the shapes, in order */
	struct d2c_namesake_index namesakes;
	struct d2c_holdings holdings;
	uint32_t *suspect_number; /* by id; 0 for no suspect, else its index plus one */
	D2C_ARRAY(struct d2c_suspect) suspects;
	D2C_ARRAY(struct d2c_variant) variants; /* the first is unused */
	struct d2c_arena choices;
};

/* The step at which a unit's own definition settles what a name means there. */
#define D2C_STEP_OWNED 1

/* NULL if the shape is no suspect. Valid until another becomes one. */
static inline struct d2c_suspect *d2c_suspect(const struct d2c_clashes *clashes, d2c_id shape)
{
	uint32_t number = clashes->suspect_number[shape];

	return number ? &clashes->suspects.at[number - 1] : NULL;
}

/* The variant that a stub means in a unit; 0 if it is a forward there. */
static inline uint32_t d2c_meaning_in(const struct d2c_clashes *clashes, d2c_id stub, uint32_t unit)
{
	const struct d2c_holding *holding = d2c_holding_in(&clashes->holdings, stub, unit);

	return holding ? holding->choice.variant : 0;
}

/* The steps, in order. Each is false without memory. */

/* Finds the split names and the suspects, and divides the holders until no more divide. */
bool d2c_split_on_evidence(struct d2c_clashes *clashes);
/* Gives each variant its choices, and lets forwards take the meaning that their holders show. */
bool d2c_adopt_meanings(struct d2c_clashes *clashes);
