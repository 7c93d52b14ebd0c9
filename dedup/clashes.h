/*
 * Telling apart the meanings of a name that has several definitions. Such a name *clashes*.
 *
 * - A shape is *ambiguous* if it reaches the stub or a definition of a clashing name without
 *   passing through another stub. Every other shape is exactly one type, and costs nothing here.
 * - An ambiguous struct, union, enum or typedef is *divisible*. The units that hold it are divided
 *   into *variants*, each of which becomes one type. No two units of a variant own different
 *   variants of a name that the shape cites.
 * - A *hub* is a divisible shape that cites very many names and has users. They cite the hub as if
 *   it were one name, which every unit that holds it owns, in place of further names behind it.
 * - An occurrence's choice is, for a divisible shape, the unit's variant of it; for a stub, the
 *   variant that the name means in that unit, if that is known.
 */
#pragma once

#include "dedup/namesakes.h"
#include "dedup/shape_units.h"

struct d2c_ambiguous {
	d2c_id shape;
	bool is_divisible, is_hub;
	d2c_id_list cited; /* the hubs and clashing stubs it reaches; each of those cites itself */
	d2c_id_list pending; /* those of them whose variants have changed in this round */
	uint32_t last_walk, last_round;
};

struct d2c_variant {
	d2c_id shape;
	struct d2c_choice *choices; /* one for each stub that the shape cites */
};

struct d2c_clashes {
	struct d2c_graph *graph; /* the shapes, in order */
	struct d2c_namesake_index namesakes;
	struct d2c_shape_units units;
	uint32_t *ambiguous_number; /* by id; its index in `ambiguous` plus one, or 0 */
	D2C_ARRAY(struct d2c_ambiguous) ambiguous;
	D2C_ARRAY(struct d2c_variant) variants; /* the first is unused */
	struct d2c_arena choices;
};

/* NULL if the shape is not ambiguous. Valid until another is found to be. */
static inline struct d2c_ambiguous *d2c_ambiguous(const struct d2c_clashes *clashes, d2c_id shape)
{
	uint32_t number = clashes->ambiguous_number[shape];

	return number ? &clashes->ambiguous.at[number - 1] : NULL;
}

/* The variant that a stub means in a unit; 0 if it is a forward there. */
static inline uint32_t d2c_meaning_in(const struct d2c_clashes *clashes, d2c_id stub, uint32_t unit)
{
	const struct d2c_occurrence *occurrence = d2c_occurrence_in(&clashes->units, stub, unit);

	return occurrence ? occurrence->choice.variant : 0;
}

/*
 * Settles the variants and every choice. `graph` and `new_ids` are the shapes in their order. False
 * without memory; the caller frees `clashes` either way.
 */
bool d2c_clashes_resolve(struct d2c_clashes *clashes, const struct d2c_shapes *shapes,
			 const struct d2c_id_map *new_ids, struct d2c_graph *graph);
/* Accepts zeroed clashes. */
void d2c_clashes_free(struct d2c_clashes *clashes);
