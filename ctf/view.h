/*
 * A checked view of a CTF container, of version 2 or 3 and either byte order.
 *
 * - Once it is open, every record lies within its section and has a known kind, so decoding never
 *   fails. Type ids and the names of types and items are as stored, and may lead nowhere: read.h
 *   checks them.
 * - A view borrows the bytes or the object that it was opened on. A zeroed one may be closed.
 */
#pragma once

#include "ctf/wire.h"
#include "object/slots.h"
#include "support/buffer.h"

struct d2c_ctf_header {
	uint8_t version, flags;
	uint32_t parent_label, parent_name;		     /* string references */
	uint32_t labels, objects, functions, types, strings; /* offsets into the body */
	uint32_t strings_size;
};

struct d2c_ctf_view {
	struct d2c_ctf_header header;
	struct d2c_ctf_layout layout;
	bool big_endian;
	bool is_child;
	const char *parent_name, *parent_label; /* "" if there is none */
	const char *label;			/* the last one, or "" */
	struct d2c_bytes body;			/* all after the header, inflated */
	struct d2c_bytes strings;
	/* The padding after the functions may count as one more without a type. */
	uint32_t label_count, object_count, function_count, type_count;
	uint32_t first_id;	  /* as stored, so with the child bit */
	uint32_t item_count;	  /* of all types and functions together */
	struct d2c_symtab symtab; /* without symbols, unless the container lies in an object */

	/* Private. */
	D2C_ARRAY(uint32_t) function_offsets, type_offsets;
	const uint8_t *stored_header;
	uint8_t *inflated;
};

struct d2c_ctf_label {
	const char *name;
	uint32_t last_id;
};

/* Whether the bytes start with CTF's magic number. */
bool d2c_is_ctf(struct d2c_bytes bytes);

/*
 * `object` holds the container, or is NULL. The symbols are then those of the table that its
 * section links to, else .symtab, else .dynsym. The caller closes the view, even on failure.
 */
bool d2c_ctf_view_open(struct d2c_ctf_view *view, struct d2c_bytes bytes,
		       const struct d2c_object *object, struct d2c_error *err);
void d2c_ctf_view_close(struct d2c_ctf_view *view);

/* CTF does not store it: that of the object, else the size of `long`, else 8. */
unsigned d2c_ctf_pointer_size(const struct d2c_ctf_view *view);

/* NULL if the reference leads outside its table. */
const char *d2c_ctf_string(const struct d2c_ctf_view *view, uint32_t reference);

/* In each of these, `index` counts from 0 and is below the count that goes with it. */
struct d2c_ctf_label d2c_ctf_label_at(const struct d2c_ctf_view *view, uint32_t index);
uint32_t d2c_ctf_object_at(const struct d2c_ctf_view *view, uint32_t index);
struct d2c_ctf_type d2c_ctf_function_at(const struct d2c_ctf_view *view, uint32_t index);
struct d2c_ctf_type d2c_ctf_type_at(const struct d2c_ctf_view *view, uint32_t index);
struct d2c_ctf_item d2c_ctf_item_at(const struct d2c_ctf_view *view,
				    const struct d2c_ctf_type *type, uint32_t index);

/* Whether the last of a function's arguments is "...". */
static inline bool d2c_ctf_is_variadic(const struct d2c_ctf_view *view,
				       const struct d2c_ctf_type *function)
{
	return function->item_count &&
	       !d2c_ctf_item_at(view, function, function->item_count - 1).type;
}

/* Whether the container has entries that none of the slots is left for. */
bool d2c_ctf_has_spare_entries(const struct d2c_ctf_view *view, const d2c_slots *slots);
/*
 * Fails unless the symbol table has exactly as many slots as the container has entries, which
 * `strip` undoes. A container with no entries, or outside an object, passes. It takes no memory.
 */
bool d2c_ctf_check_symbols(const struct d2c_ctf_view *view, struct d2c_error *err);
/* Fails unless `parent` has the child's ELF class, version and parent label. */
bool d2c_ctf_check_parent(const struct d2c_ctf_view *child, const struct d2c_ctf_view *parent,
			  struct d2c_error *err);

/* Appends the container, uncompressed. */
void d2c_ctf_put_uncompressed(const struct d2c_ctf_view *view, struct d2c_buffer *out);
