/*
 * From a graph that read.h gave to one in no format's terms.
 *
 * - Void is id 0, arrays have no index type, and a bit-field is a member with a width, whose type
 *   is the integer or enum that it was cut from. The types that stood for these are gone.
 * - What CTF does not hold stays lost: tags, parameter names, the typedef of a bit-field.
 */
#pragma once

#include "ctf/read.h"

/*
 * `raised` is initialised, empty and has no parent; its name pool is that of `stored`, or extends
 * it. It gets the types of the stored graph's parent too, ahead of the child's. *first_own, unless
 * NULL, gets the id where the parent's end. `symbols` may be NULL; its roots are rewritten to ids
 * of `raised`. The caller frees `raised`, even on failure.
 */
bool d2c_ctf_raise(const struct d2c_graph *stored, struct d2c_graph *raised,
		   struct d2c_ctf_symbols *symbols, d2c_id *first_own, struct d2c_error *err);

/* Appends a FUNC or VAR record for each raised symbol that has a type. `table` is the view's. */
bool d2c_ctf_add_symbol_records(struct d2c_graph *raised, const struct d2c_ctf_symbols *symbols,
				const struct d2c_symtab *table, struct d2c_error *err);
