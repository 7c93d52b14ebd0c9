/* Slow and plain answers to check deduplication against. It shares no code with dedup/. */
#pragma once

#include "graph/graph.h"

enum forward_rule {
	NO_FORWARD_MATCHES,
	FORWARD_MAY_BECOME_DEFINITION,
	FORWARD_ON_EITHER_SIDE,
};

/* By id, from 0 to the graph's end: the lowest id that unfolds alike. The caller frees it. */
d2c_id *reference_classes(const struct d2c_graph *graph);
/* How many classes the graph's types, with its parent's, fall into; void does not count. */
size_t reference_count(const struct d2c_graph *graph);
/* How many of the graph's own types unfold like one with a lower id. */
size_t reference_duplicates(const struct d2c_graph *graph);
/* Whether `a` unfolds as `b` does. The graphs share their names. */
bool reference_agree(const struct d2c_graph *from, d2c_id a, const struct d2c_graph *to, d2c_id b,
		     enum forward_rule rule);
/* Whether `forward` is one and declares `type`. */
bool reference_declares(const struct d2c_type *forward, const struct d2c_type *type);
