/*
 * Small graphs as text: "int i, struct s 1 3, ptr 2". Types are separated by commas and numbered in
 * order. Each is a kind, a name if it has one, and the ids of its `ref` or its members. "fwd"
 * declares a struct, "fwd-union" and "fwd-enum" the others, "sig" is a function's own prototype,
 * and "int'" is an integer with D2C_FORMAT_FLAG.
 */
#pragma once

#include "graph/graph.h"
#include "support/buffer.h"

/* Appends the types to an initialised graph. */
void graph_parse(struct d2c_graph *graph, const char *text);
/* Writes the graph's own types. */
void graph_print(const struct d2c_graph *graph, struct d2c_buffer *out);
