/*
 * Comparing types of a graph with classes of a parent, all at once. Each pair is looked at a single
 * time, however many comparisons lead to it, and cycles count as equal unless something differs.
 */
#pragma once

#include "dedup/classes.h"

/*
 * Two cycles of look-alike structs are compared each with each. So that time and memory stay
 * linear, a struct is compared this often at most, and then counts as different: the child only
 * grows.
 */
#define D2C_MAX_COMPARISONS 64

enum d2c_match_quality {
	D2C_DIFFERENT,
	D2C_COMPATIBLE, /* but somewhere a forward stands against a definition */
	D2C_IDENTICAL,
};

struct d2c_parent_match {
	d2c_id own, in_parent;
	enum d2c_match_quality quality;
	uint32_t last_dependent;
};

/* Says that a match's quality is at most that of the match in whose list this is. */
struct d2c_dependent {
	uint32_t match, previous;
};

/* Matches and dependents are numbered from 1. */
struct d2c_parent_matches {
	const struct d2c_graph *graph;
	const struct d2c_classes *parent;
	D2C_ARRAY(struct d2c_parent_match) list;
	D2C_ARRAY(struct d2c_dependent) dependents;
	uint32_t *first_with; /* by own id; most types are in one match only */
	struct d2c_map others;
	uint8_t *comparisons; /* by own id */
};

/* False without memory, and `matches` is fit to be freed. */
bool d2c_parent_matches_init(struct d2c_parent_matches *matches, const struct d2c_graph *graph,
			     const struct d2c_classes *parent);
/* The match's number; 0 without memory. */
uint32_t d2c_parent_matches_add(struct d2c_parent_matches *matches, d2c_id own, d2c_id in_parent);
/* Adds all matches that those added lead to, and finds each one's quality. False without memory. */
bool d2c_parent_matches_compare(struct d2c_parent_matches *matches);
void d2c_parent_matches_free(struct d2c_parent_matches *matches);
