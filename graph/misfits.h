/*
 * Holds each layout against itself, for DWARF that misstates a size or leaves one unsaid.
 *
 * Afterwards no member passes the end of its struct or runs into the next, except into the tail
 * padding of a class. What changed is opaque or D2C_PARTIAL, which every format counts.
 */
#pragma once

#include "graph/graph.h"

/* Whether the type is a class behind whose data, at that bit, C++ may lay another member. */
bool d2c_may_be_tail_padding(const struct d2c_graph *graph, d2c_id id, uint64_t offset);
/* The graph is complete and has no parent. Stand-ins are appended, and no id changes. */
bool d2c_replace_misfits(struct d2c_graph *graph, struct d2c_error *err);
