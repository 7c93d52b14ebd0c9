/*
 * Initialising placed variables from ROM. Their values follow the rest of the image, after a table
 * that a function in .init_array walks.
 *
 * An entry is three words: address, load address and size. A load address of 0 asks for zeros, and
 * a size of 0 ends the table. A word has 64 bits in ELF64, and else 32.
 */
#pragma once

#include "abi/symmeta/link/state.h"

/* The function that walks the table, in the C that is also C++. */
extern const char d2c_copy_table_walker[];

/* `trial` is the link as it will be, but with every placement loaded where it is used. */
bool d2c_link_plan_copies(struct d2c_link *link, const struct d2c_symtab *trial,
			  struct d2c_findings *warnings, struct d2c_error *err);
/* The table as the contents of an output section in a linker script. */
void d2c_link_put_copy_table(const struct d2c_link *link, struct d2c_buffer *script);
