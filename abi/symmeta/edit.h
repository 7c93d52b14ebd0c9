/*
 * Changing the table of a file, or of the one member of an archive that has the symbol.
 * A table that is damaged or stale is refused, since writing it again would make it look sound.
 */
#pragma once

#include "abi/symmeta/table.h"

struct d2c_meta_edit {
	const char *path, *output; /* without `output`, in place */
	const char *symbol;	   /* a name, or an index in .symtab */
	uint32_t kind;
	uint64_t value;
	const char *format; /* for SMT_PRINTF_FMT */
	unsigned version;   /* 0: that of the table, or the newest for a new one */
};

bool d2c_meta_add_to_file(const struct d2c_meta_edit *edit, struct d2c_error *err);
/* With SMT_NONE, all the symbol's entries. Without a symbol, every table, however damaged. */
bool d2c_meta_remove_from_file(const struct d2c_meta_edit *edit, struct d2c_error *err);
/* Writes every table anew after .symtab has changed. *lost counts the entries without a symbol. */
bool d2c_meta_repair_file(const struct d2c_meta_edit *edit, size_t *lost, struct d2c_error *err);
