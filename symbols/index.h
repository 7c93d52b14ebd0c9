/*
 * The function and data symbols of an object, by name. Private to symbols/.
 *
 * - A symbol's stem is its name up to the first '.' or '@': the source's name, without what the
 *   compiler and the linker add.
 * - There is one entry for each stem and address, with functions and variables kept apart.
 *   Entry 0 stands for none. A fragment of a function has no entry.
 * - The entries of one stem are a family, known by the id of its first.
 */
#pragma once

#include "support/hash.h"
#include "support/map.h"
#include "symbols/symbols.h"

/* How a symbol stands to the source's definition, from the closest on. */
enum d2c_symbol_role {
	D2C_ROLE_PLAIN,
	D2C_ROLE_RENAMED,  /* counter.0, open@V1, helper.llvm.123 */
	D2C_ROLE_CLONE,	   /* room.isra.0: a copy that the compiler was free to call otherwise */
	D2C_ROLE_FRAGMENT, /* flush.cold: no function at all */
};

/* What ties a definition to an entry, from the weakest on. */
enum d2c_evidence {
	D2C_UNCLAIMED,
	D2C_WITHOUT_TYPES,
	D2C_BY_NAME,
	D2C_BY_ADDRESS,
};

struct d2c_symbol_entry {
	uint64_t address;
	uint32_t symbol; /* the plainest of its symbols */
	uint32_t name;	 /* of that symbol, as an offset into the table's strings */
	uint32_t file;	 /* likewise the base name of a local one's STT_FILE; else 0 */
	uint32_t family;
	uint32_t definition; /* once claimed: an index into the functions or the variables */
	uint8_t role;
	uint8_t evidence;
	bool is_function; /* apart from the bits, which the matching of the other kind writes */
	bool is_local : 1;
	bool has_namesakes : 1;
	bool shares_file : 1;	    /* with a namesake, so that a name cannot tell them apart */
	bool is_disputed : 1;	    /* definitions of different types have equal claims */
	bool is_named_in_dwarf : 1; /* of a family's first: some definition has its stem */
	bool is_in_kfuncs : 1;	    /* likewise: `kfuncs` has the family */
};

/* A definition whose claim to an entry was as good as the best so far. */
struct d2c_tie {
	uint32_t entry, definition;
	enum d2c_evidence evidence;
};

struct d2c_symbols {
	const struct d2c_object *object;
	struct d2c_symtab table;
	struct d2c_symtab own_table; /* the object's, where `table` is its debug file's */
	size_t code_and_data_count;
	bool has_file_symbols;
	bool has_red_zones; /* AddressSanitizer's, which clang counts into each variable's size */
	D2C_ARRAY(struct d2c_symbol_entry) entries;
	uint32_t *entry_of_symbol;
	struct d2c_table families;
	/* These two hold only entries that have namesakes. */
	struct d2c_table by_address, by_file;
	struct d2c_map kfuncs; /* by family: enum d2c_kfunc_flag */

	/* Set by matching. Each definition's entry, or 0; and a last 0. */
	const struct d2c_definitions *definitions;
	const struct d2c_graph *graph;
	uint32_t *function_entries, *variable_entries;
	D2C_ARRAY(struct d2c_tie) ties[2]; /* by `is_function` */
};

/* A lookup is mostly waiting for memory, so they are made in batches whose waits overlap. */
enum {
	D2C_LOOKUP_BATCH = 32
};

struct d2c_stem {
	const char *text;
	size_t length;
	uint32_t hash;
	bool is_function;
};

static inline bool d2c_is_code_or_data(const struct d2c_symbol *symbol)
{
	return symbol->raw_section != SHN_UNDEF &&
	       (symbol->type == STT_FUNC || symbol->type == STT_OBJECT || symbol->type == STT_TLS ||
		symbol->type == STT_COMMON || symbol->type == STT_GNU_IFUNC);
}

static inline struct d2c_stem d2c_make_stem(const char *text, size_t length, bool is_function)
{
	return (struct d2c_stem){ text, length, d2c_hash_bytes(text, length) + is_function,
				  is_function };
}

struct d2c_stem d2c_stem_of(const char *name, bool is_function);
enum d2c_symbol_role d2c_symbol_role(const struct d2c_stem *stem);

/* Each of these gives an entry's id, or 0. */
uint32_t d2c_find_family(const struct d2c_symbols *symbols, const struct d2c_stem *stem);
uint32_t d2c_find_at_address(const struct d2c_symbols *symbols, uint32_t family, uint64_t address);
/* The family's only plain entry of that source file, which is "" for a global symbol. */
uint32_t d2c_find_in_file(const struct d2c_symbols *symbols, uint32_t family, const char *file);

/* For a loop over definitions: starts to load the entry of one that is still some way ahead. */
static inline void d2c_prefetch_entry(const struct d2c_symbols *symbols, const uint32_t *entry_ids,
				      size_t index, size_t count)
{
	D2C_PREFETCH_WHOLE(
		&symbols->entries.at[entry_ids[D2C_MIN(index + D2C_LOOKUP_BATCH, count)]]);
}

static inline const char *d2c_entry_name(const struct d2c_symbols *symbols,
					 const struct d2c_symbol_entry *entry)
{
	return (const char *)symbols->table.strings.data + entry->name;
}

static inline const char *d2c_entry_file(const struct d2c_symbols *symbols,
					 const struct d2c_symbol_entry *entry)
{
	return entry->file ? (const char *)symbols->table.strings.data + entry->file : "";
}
