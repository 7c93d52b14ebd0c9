/*
 * A view of a symbol table in place: a symbol is decoded when it is asked for.
 *
 * - A view owns nothing, and lasts as long as its object. A zeroed one has no symbols.
 * - Decoding never fails: a name that lies outside the string table is "", and a section index
 *   that is out of range gives no section.
 */
#pragma once

#include "object/object.h"

struct d2c_symbol {
	const char *name;
	/*
	 * Where its code or data starts, as the DWARF has it: `value`, plus the section's made-up
	 * address in a relocatable object, less the Thumb or microMIPS bit or HWASan's tag, and
	 * through a ppc64 function descriptor. 0 if it is undefined.
	 */
	uint64_t address;
	uint64_t value, size;
	const struct d2c_section *section; /* NULL if undefined, absolute or common */
	uint32_t name_offset;
	uint16_t raw_section;  /* st_shndx: SHN_UNDEF, SHN_ABS, SHN_COMMON, SHN_XINDEX, ... */
	uint8_t type, binding; /* STT_, STB_ */
};

struct d2c_symtab {
	const struct d2c_object *object;
	const struct d2c_section *section;
	uint32_t count; /* with the null symbol, which has index 0 */
	struct d2c_bytes strings;
	/* A debug file's .opd is empty. Its user may name a table of the object that it serves. */
	const struct d2c_symtab *with_descriptors;
	/* Private. */
	const uint8_t *entries;
	struct d2c_bytes extended_indexes;
};

/* `section` is an SHT_SYMTAB or SHT_DYNSYM one, or NULL, which gives a table without symbols. */
bool d2c_symtab_open(const struct d2c_object *object, const struct d2c_section *section,
		     struct d2c_symtab *out, struct d2c_error *err);
/* .symtab, else .dynsym, else NULL. */
const struct d2c_section *d2c_object_symbol_section(const struct d2c_object *object);

/* `index` is below table->count. */
struct d2c_symbol d2c_symtab_get(const struct d2c_symtab *table, uint32_t index);
/* These start to load a symbol, and a loaded one's name. Any index will do. */
void d2c_symtab_prefetch(const struct d2c_symtab *table, uint32_t index);
void d2c_symtab_prefetch_name(const struct d2c_symtab *table, uint32_t index);
/* Takes the table out of the resident set, until it is read again. */
void d2c_symtab_release_pages(const struct d2c_symtab *table);
/* The index of a defined symbol of that name, a global one if there is one; or 0. Linear. */
uint32_t d2c_symtab_find(const struct d2c_symtab *table, const char *name);

/* One that the file defines; an ifunc is neither. */
static inline bool d2c_is_function_or_variable(const struct d2c_symbol *symbol)
{
	return symbol->raw_section != SHN_UNDEF &&
	       (symbol->type == STT_FUNC || symbol->type == STT_OBJECT || symbol->type == STT_TLS);
}

/* The length of a symbol's name without the "@VERSION" that a linker may add. */
static inline size_t d2c_unversioned_length(const char *name)
{
	return strcspn(name, "@");
}
