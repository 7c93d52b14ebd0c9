/*
 * Which units hold a shape. The scan says it the other way round, and turning all of that over
 * would cost more than the rest of deduplication, so lists are made only for the shapes asked for.
 */
#pragma once

#include "graph/id_map.h"
#include "graph/shapes.h"

#define D2C_MAX_VARIANTS ((1 << 28) - 1)

struct d2c_choice {
	uint32_t variant : 28; /* 0 for none */
	uint32_t step : 4;     /* of the work that made the choice; 0 while it is open */
};

/* A shape in one unit. */
struct d2c_occurrence {
	uint32_t unit : 31;
	uint32_t apart : 1;
	struct d2c_choice choice; /* zero at first, and the caller's to use */
};

/* In the order of the units. */
struct d2c_occurrence_list {
	struct d2c_occurrence *at;
	uint32_t count;
	uint32_t last_found : 31; /* units are mostly looked for in their order */
	uint32_t asked : 1;
};

struct d2c_shape_units {
	const struct d2c_shapes *shapes;
	const struct d2c_id_map *new_ids; /* from the scan's ids to those used here */
	struct d2c_occurrence_list *of;	  /* by id; valid once asked for and loaded */
	d2c_id end;
	d2c_id_list wanted;
	unsigned loads;
	struct d2c_arena memory;
};

/* Each of these is false without memory. */
bool d2c_shape_units_init(struct d2c_shape_units *index, const struct d2c_shapes *shapes,
			  const struct d2c_id_map *new_ids, d2c_id end);
bool d2c_shape_units_ask(struct d2c_shape_units *index, d2c_id shape);
bool d2c_shape_units_load(struct d2c_shape_units *index);
/* Accepts a zeroed struct. */
void d2c_shape_units_free(struct d2c_shape_units *index);

/* The last position whose unit is at most that one, or else 0. The list is not empty. */
uint32_t d2c_search_occurrences(const struct d2c_occurrence_list *list, uint32_t unit);

/* NULL if the unit does not hold the shape. Not for several threads at once. */
static inline struct d2c_occurrence *d2c_occurrence_in(const struct d2c_shape_units *index,
						       d2c_id shape, uint32_t unit)
{
	struct d2c_occurrence_list *list = &index->of[shape];
	uint32_t position = list->last_found + 1U;

	if (!list->count)
		return NULL;
	if (position >= list->count || list->at[position].unit != unit)
		position = d2c_search_occurrences(list, unit);
	list->last_found = position;
	return list->at[position].unit == unit ? &list->at[position] : NULL;
}
