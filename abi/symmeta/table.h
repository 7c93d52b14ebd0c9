/*
 * The symbol meta-information of one ELF image, in memory.
 *
 * - It comes from .symtab_meta and, in a relocatable object, from the staging and location
 *   sections that the installed header makes. Writing it moves all of it into .symtab_meta.
 * - Every entry's symbol is in `symbols`. Other rules hold only as far as no finding says
 *   otherwise.
 * - A table borrows from its object. A zeroed one may be freed.
 */
#pragma once

#include "abi/findings.h"
#include "graph/names.h"
#include "object/symtab.h"
#include "object/write/file.h"
#include "support/map.h"

#define D2C_META_TABLE ".symtab_meta"
#define D2C_META_STRINGS ".strtab_meta"
#define D2C_META_NAMES ".sym_meta_names"
#define D2C_META_STAGING ".sym_meta_info"
/* With an address, the name of a section whose symbols have that SMT_LOCATION. */
#define D2C_META_LOCATION ".sym_meta_location."

/* How .symtab_meta is laid out. Neither real producer follows the proposal. */
enum d2c_meta_form {
	D2C_META_PROPOSAL,
	D2C_META_MSP430,
	D2C_META_TI, /* inferred from samples, and so never written */
};

enum d2c_meta_kind {
	D2C_SMT_NONE,
	D2C_SMT_RETAIN,
	D2C_SMT_LOCATION,
	D2C_SMT_NOINIT,
	D2C_SMT_PRINTF_FMT,
	D2C_TI_FORWARD, /* only in TI's form */
	/* From here on, the processor's kinds and then the vendor's. */
	D2C_SMT_LOPROC = 0xc0,
	D2C_SMT_HIUSER = 0xff,
};

enum {
	D2C_META_NEWEST_VERSION = 2
};

struct d2c_meta_entry {
	uint32_t symbol, kind;
	uint64_t value;
	/* Set for SMT_PRINTF_FMT and TI's forward, and else NULL. `value` is its offset. */
	const char *text;
};

/* The symbol with the best claim to a name, and how many others have as good a one. */
struct d2c_meta_name {
	uint32_t symbol, rank, rivals;
};

struct d2c_meta_table {
	const struct d2c_object *object;
	struct d2c_symtab symbols;
	enum d2c_meta_form form;
	unsigned version; /* 0 without a .symtab_meta */
	D2C_ARRAY(struct d2c_meta_entry) entries;
	/* Private. */
	struct d2c_map positions; /* from symbol and kind, to the first such entry's index + 1 */
	struct d2c_names names;
	D2C_ARRAY(struct d2c_meta_name) by_name;
	struct d2c_arena texts;
};

/* "SMT_RETAIN", or the number for a kind that has no name, in which case `room` holds it. */
const char *d2c_meta_kind_name(uint32_t kind, char room[static 16]);
/* A name in either case, after SMT_, MSP430's SMK_ or neither; or a number that may be used. */
bool d2c_meta_parse_kind(const char *text, uint32_t *kind, struct d2c_error *err);

/* Whether the image has a table, or staged entries. */
bool d2c_meta_is_present(const struct d2c_object *object);
/* A table without entries. */
bool d2c_meta_init(const struct d2c_object *object, struct d2c_meta_table *table,
		   struct d2c_error *err);
/* `findings` gets the faults of the sections, after which the entries cannot be trusted. */
bool d2c_meta_read(const struct d2c_object *object, struct d2c_meta_table *table,
		   struct d2c_findings *findings, struct d2c_error *err);
/* The same, but such a fault is an error. */
bool d2c_meta_read_sound(const struct d2c_object *object, struct d2c_meta_table *table,
			 struct d2c_error *err);
/*
 * Reads the entries from the names kept beside the table, which outlast a change to .symtab.
 * *lost grows by the number of those whose symbol is gone.
 */
bool d2c_meta_read_by_name(const struct d2c_object *object, struct d2c_meta_table *table,
			   size_t *lost, struct d2c_error *err);
void d2c_meta_free(struct d2c_meta_table *table);

/*
 * The index of the symbol of that name, or 0: a global definition before a local one, and that
 * before a reference. Fails if several have an equal claim.
 */
bool d2c_meta_find_symbol(struct d2c_meta_table *table, const char *name, uint32_t *symbol,
			  struct d2c_error *err);
/* The first entry for that symbol and kind, or NULL. */
struct d2c_meta_entry *d2c_meta_find(const struct d2c_meta_table *table, uint32_t symbol,
				     uint32_t kind);
/*
 * Adds the entry unless the table has it, and fails if it has it with another value. `text` is
 * a format, whose specifiers join those that the function has already.
 */
bool d2c_meta_add(struct d2c_meta_table *table, struct d2c_meta_entry entry, struct d2c_error *err);

/* Whether MSP430's tools know every kind in the table. */
bool d2c_meta_suits_msp430(const struct d2c_meta_table *table);
/* What to put before a location section's name to make it an ordinary one; NULL for any other. */
const char *d2c_meta_ordinary_prefix(const struct d2c_section *section);
/* Removes the table and the sections that go with it, but no directive. */
bool d2c_meta_remove_table(struct d2c_edits *edits, struct d2c_error *err);
/* Edits the image, which must be the table's. A table without entries is removed. */
bool d2c_meta_write(struct d2c_meta_table *table, struct d2c_file *file, size_t image,
		    struct d2c_error *err);
