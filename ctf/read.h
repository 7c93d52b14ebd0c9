/*
 * From a container to a graph in CTF's terms, which compares record for record with lower.h's.
 *
 * - The nth stored type has id graph->first + n - 1. A hole is a nameless D2C_OPAQUE.
 * - What producers write differently and readers ignore is left out: root marks, the size of an
 *   array. A named 4-byte enum without enumerators is a forward, as illumos means it.
 * - The result has passed d2c_graph_check().
 */
#pragma once

#include "ctf/view.h"
#include "format/symbol_types.h"

/*
 * `graph` is initialised and empty. For a child container it is a child of the graph that was
 * read from the parent; otherwise it has no parent. Nothing in it borrows from the view.
 *
 * `symbols` is zeroed, or NULL if they are not wanted. Functions' entries become D2C_SIGNATURE
 * prototypes after the stored types. Entries that no symbol is left for are an error.
 * The caller frees both, even on failure.
 */
bool d2c_ctf_read(const struct d2c_ctf_view *view, struct d2c_graph *graph,
		  struct d2c_symbol_types *symbols, struct d2c_error *err);
