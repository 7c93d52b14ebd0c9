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
bool d2c_pattern_takes_record(const struct d2c_pattern *pattern, const struct d2c_graph *graph,
			      d2c_id id);
/* For a pattern that takes nothing. The error suggests near names. */
bool d2c_fail_unmatched(const struct d2c_graph *graph, const struct d2c_pattern *pattern,
			struct d2c_error *err);

/* Many patterns, each once; zeroed at first. Only one with wildcards is tried on each name. */
struct d2c_patterns {
	D2C_ARRAY(struct d2c_pattern) list;
	/* Private. */
	struct d2c_table by_name; /* of positions in the list, plus 1 */
	D2C_ARRAY(uint32_t) with_wildcards;
};

/* Borrows the texts. */
bool d2c_patterns_add(struct d2c_patterns *patterns, char *const *texts, size_t count,
		      struct d2c_error *err);
void d2c_patterns_free(struct d2c_patterns *patterns);
/* Both set `is_matched`, which is by position, for each pattern that takes it. */
bool d2c_patterns_take(const struct d2c_patterns *patterns, bool *is_matched, unsigned kind,
		       const char *name);
bool d2c_patterns_take_record(const struct d2c_patterns *patterns, bool *is_matched,
			      const struct d2c_graph *graph, d2c_id id);
