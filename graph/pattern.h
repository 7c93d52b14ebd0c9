/*
 * What a user types to choose records: a name or a shell pattern, alone or after one of the words
 * struct, union, enum, typedef, function and variable. An enumerator stands for its enum.
 */
#pragma once

#include "graph/graph.h"

struct d2c_pattern {
	unsigned kind; /* D2C_VOID: any */
	const char *name;
	bool has_wildcards;
};

/* Borrows the text. */
struct d2c_pattern d2c_pattern_parse(const char *text);
bool d2c_pattern_takes(const struct d2c_pattern *pattern, unsigned kind, const char *name);
/* For a pattern that takes nothing. The error suggests near names. */
bool d2c_fail_unmatched(const struct d2c_graph *graph, const struct d2c_pattern *pattern,
			struct d2c_error *err);

/* The kind by which a record is chosen: for a forward, the one that it declares. */
static inline unsigned d2c_chosen_kind(const struct d2c_type *type)
{
	return type->kind == D2C_FORWARD ? type->detail : type->kind;
}

/* How many names choose the record, and each of them. */
uint32_t d2c_choosing_name_count(const struct d2c_type *type);
const char *d2c_choosing_name(const struct d2c_graph *graph, d2c_id id, uint32_t index);
