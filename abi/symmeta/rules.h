/* The rules for entries. Those for the sections are checked as a table is read. */
#pragma once

#include "abi/symmeta/table.h"

/* Which kinds exist, which symbols may have them, and that no entry is there twice. */
void d2c_meta_check_entry(const struct d2c_meta_table *table, const struct d2c_meta_entry *entry,
			  struct d2c_findings *findings);
/* Every entry as above and, in a linked file, that each SMT_LOCATION was honoured. */
void d2c_meta_check(const struct d2c_meta_table *table, struct d2c_findings *findings);
/* The same, but the first fault is an error. */
bool d2c_meta_validate(const struct d2c_meta_table *table, struct d2c_error *err);

/* The PF_ flags that a segment needs in order to hold a section with these flags. */
uint32_t d2c_meta_needed_permissions(uint64_t section_flags);
/* Where an SMT_LOCATION puts the symbol's first byte: the Thumb bit is no part of that. */
uint64_t d2c_meta_first_byte(const struct d2c_object *object, const struct d2c_symbol *symbol,
			     uint64_t address);
