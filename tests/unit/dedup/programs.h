/* Seeded random programs: a few units, each a complete graph, that share a name pool. */
#pragma once

#include "graph/graph.h"

enum {
	MAX_UNITS = 7
};

enum program_feature {
	WITH_FORWARDS = 1 << 0,
	WITH_CLASHES = 1 << 1,
	/* Not like C: nameless cycles, and several definitions of a name in one unit. */
	TANGLED = 1 << 2,
};

struct program {
	struct d2c_names names;
	struct d2c_graph units[MAX_UNITS];
	size_t unit_count;
};

void program_generate(struct program *program, uint64_t seed, unsigned features);
void program_free(struct program *program);
/* Appends a copy of `from`, whose type n becomes the returned id plus n. */
d2c_id append_graph(struct d2c_graph *to, const struct d2c_graph *from);
