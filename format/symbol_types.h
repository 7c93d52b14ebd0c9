/* The types of a symbol table's slots: how a format without records for symbols describes them. */
#pragma once

#include "graph/graph.h"
#include "object/slots.h"

/* A zeroed one is empty. */
struct d2c_symbol_types {
	struct d2c_symtab table;
	d2c_slots slots;
	struct d2c_roots types; /* by slot; 0 where the type is unknown */
};

/* Lists the slots of `symbols->table`, each without a type. The caller frees, even on failure. */
bool d2c_symbol_types_list(struct d2c_symbol_types *symbols, struct d2c_error *err);
/* Appends a FUNC or VAR record for each slot that has a type. */
bool d2c_symbol_types_add_records(const struct d2c_symbol_types *symbols, struct d2c_graph *graph,
				  struct d2c_error *err);
void d2c_symbol_types_free(struct d2c_symbol_types *symbols);
