/*
 * Carrying types from the symbols of a linker's inputs to the symbols of its output.
 *
 * - A global symbol matches by name, a strong definition before a weak one. A local one matches
 *   by name and the base name of its source file, or else a global that the linker made local.
 * - A variable never takes the type of one of another size.
 * - A symbol that matches nothing takes the type of one at its address.
 * - Where namesakes of different types cannot be told apart, the symbol gets none.
 */
#pragma once

#include "format/symbol_types.h"
#include "graph/losses.h"
#include "support/map.h"

struct d2c_input_symbol {
	uint64_t size;
	uint32_t earlier; /* the one before it of the same name and file, plus 1; or 0 */
	bool is_weak;
};

/* The symbols of the inputs. Set `names`, and zero the rest. */
struct d2c_input_symbols {
	struct d2c_names *names;
	D2C_ARRAY(struct d2c_input_symbol) list;
	d2c_id_list types;     /* by position in the list */
	struct d2c_map latest; /* by name and file: the last one, plus 1 */
};

/* Appends the slots of one input. */
bool d2c_input_symbols_add(struct d2c_input_symbols *inputs, const struct d2c_symbol_types *symbols,
			   struct d2c_error *err);
/* Fills `symbols`, of which only the table is set: one of the output's. */
bool d2c_link_symbols(struct d2c_input_symbols *inputs, const struct d2c_object *output,
		      struct d2c_symbol_types *symbols, struct d2c_losses *losses,
		      struct d2c_error *err);
void d2c_input_symbols_free(struct d2c_input_symbols *inputs);
