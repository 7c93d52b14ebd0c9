/*
 * A checked view of GNU's CTF: of one dictionary, or of all those in an archive.
 *
 * - Once it is open, every record lies within its part and has a known kind, so decoding never
 *   fails. Type ids and names are as stored, and may lead nowhere: read.h checks them.
 * - All dictionaries have one byte order. In an archive each child's parent is a member, and comes
 *   before it here.
 * - A view borrows the bytes and the object that it was opened on. A zeroed one may be closed.
 */
#pragma once

#include "gnu_ctf/wire.h"
#include "object/slots.h"

struct d2c_gnu_dictionary {
	const char *member;			 /* its name in the archive, or NULL */
	const char *parent_name;		 /* NULL unless it is a child */
	const char *unit;			 /* "" if it names none */
	const struct d2c_gnu_dictionary *parent; /* if that is in the same archive */
	uint8_t flags;
	bool big_endian;
	struct d2c_bytes parts[D2C_GNU_PART_COUNT];
	uint32_t first_id; /* as stored, so with the child bit */
	uint32_t type_count, item_count;
	uint32_t types_before; /* in the view's earlier dictionaries */
	const struct d2c_gnu_symbols *symbols;

	/* Private. */
	D2C_ARRAY(uint32_t) type_offsets;
	uint8_t *inflated;
};

/* An ELF symbol table. It has none where the dictionary is bare, or the table is gone. */
struct d2c_gnu_symbols {
	struct d2c_symtab table;
	D2C_ARRAY(uint32_t) by_position[2]; /* the indexes of its objects, and of its functions */
};

struct d2c_gnu_view {
	struct d2c_gnu_dictionary *dictionaries;
	size_t count; /* at least 1 */
	bool is_archive;
	bool is_ilp32; /* as an archive says; a dictionary does not */
	uint32_t type_count;
	uint64_t size;			   /* of all dictionaries, once inflated */
	struct d2c_gnu_symbols symbols[2]; /* .symtab and .dynsym */
};

/* A function or variable. */
struct d2c_gnu_entry {
	const char *name; /* NULL if it is not at hand */
	uint32_t type;
};

/* Whether the bytes start as a dictionary or an archive does. */
bool d2c_is_gnu_ctf(struct d2c_bytes bytes);

/* `object` holds the bytes, or is NULL. The caller closes the view, even on failure. */
bool d2c_gnu_view_open(struct d2c_gnu_view *view, struct d2c_bytes bytes,
		       const struct d2c_object *object, struct d2c_error *err);
void d2c_gnu_view_close(struct d2c_gnu_view *view);

/* NULL if the reference leads outside its table. */
const char *d2c_gnu_string(const struct d2c_gnu_dictionary *dictionary, uint32_t reference);

/* In each of these, `index` counts from 0 and is below the count that goes with it. */
struct d2c_ctf_type d2c_gnu_type_at(const struct d2c_gnu_dictionary *dictionary, uint32_t index);
struct d2c_ctf_item d2c_gnu_item_at(const struct d2c_gnu_dictionary *dictionary,
				    const struct d2c_ctf_type *type, uint32_t index);

/* `part` is that of the objects, the functions or the variables. */
uint32_t d2c_gnu_entry_count(const struct d2c_gnu_dictionary *dictionary, enum d2c_gnu_part part);
struct d2c_gnu_entry d2c_gnu_entry_at(const struct d2c_gnu_dictionary *dictionary,
				      enum d2c_gnu_part part, uint32_t index);
/* Whether its entries have no names, and follow the ELF symbols instead. */
bool d2c_gnu_is_positional(const struct d2c_gnu_dictionary *dictionary, enum d2c_gnu_part part);
