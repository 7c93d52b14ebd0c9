/*
 * A file's symbols by address, and their C declarations.
 *
 * Types come from DWARF, which alone has both addresses and parameter names; else from BTF or CTF.
 * A symbol whose type is in doubt has none.
 */
#pragma once

#include "converter/load/by_symbol.h"
#include "support/buffer.h"

struct d2c_symbol_span {
	uint32_t address, size, index;
	uint32_t rank; /* of the symbols at one address, the highest names it */
};

/* A zeroed one may be freed. */
struct d2c_fdpic_symbols {
	struct d2c_symtab table;
	D2C_ARRAY(struct d2c_symbol_span) spans; /* by address */
	struct d2c_table globals;		 /* by name, less any version */
	struct d2c_types *loaded;		 /* NULL without types */
	d2c_id *types;				 /* by symbol index */
};

bool d2c_fdpic_symbols_open(const struct d2c_object *object, struct d2c_fdpic_symbols *symbols,
			    struct d2c_error *err);
/* A file without types is no error. */
bool d2c_fdpic_symbols_load_types(struct d2c_fdpic_symbols *symbols, struct d2c_object *object,
				  struct d2c_error *err);
void d2c_fdpic_symbols_free(struct d2c_fdpic_symbols *symbols);

/* The index of the function or variable that holds the address, or of a label at it; else 0. */
uint32_t d2c_fdpic_symbol_at(const struct d2c_fdpic_symbols *symbols, uint32_t address);
/* The index of the function with that entry point, which may have the Thumb bit; else 0. */
uint32_t d2c_fdpic_function_at(const struct d2c_fdpic_symbols *symbols, uint32_t entry);
/* The index of the global symbol of that name, or 0. The second passes over an undefined one. */
uint32_t d2c_fdpic_global(const struct d2c_fdpic_symbols *symbols, const char *name);
uint32_t d2c_fdpic_export(const struct d2c_fdpic_symbols *symbols, const char *name);
/* Declares `name` as the symbol, until the buffer is next used. NULL if its type is not known. */
const char *d2c_fdpic_declaration(const struct d2c_fdpic_symbols *symbols, uint32_t index,
				  const char *name, struct d2c_buffer *text);
