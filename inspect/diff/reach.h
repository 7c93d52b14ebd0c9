/* Which roots of a directed graph lead to each of some nodes. */
#pragma once

#include "inspect/diff/changes.h"

struct d2c_link {
	uint32_t from, to;
};

/* Nodes are numbered from 0, the roots first. */
struct d2c_links {
	D2C_ARRAY(struct d2c_link) list;
	uint32_t node_count;
	D2C_ARRAY(const char *) roots; /* their names */
};

/*
 * Fills in a reach for each of the targets, which differ, with the names of its first `most` roots
 * in memory of the arena. False without memory.
 */
bool d2c_find_reaches(const struct d2c_links *links, const uint32_t *targets, size_t count,
		      size_t most, struct d2c_reach *reaches, struct d2c_arena *arena);
