/*
 * Static archives, in the System V (GNU) and BSD forms.
 *
 * - Once an archive is read, every member lies within its bytes.
 * - Writing keeps the members, their order and their names: only contents may change.
 */
#pragma once

#include "support/arena.h"
#include "support/array.h"
#include "support/buffer.h"

struct d2c_member {
	const char *name;
	uint64_t offset;	   /* of its header */
	uint64_t name_size;	   /* BSD puts a long name between the header and the contents */
	struct d2c_bytes contents; /* the caller may point it at new ones */
};

/* A zeroed one is empty. It borrows its bytes. */
struct d2c_archive {
	struct d2c_bytes bytes;
	D2C_ARRAY(struct d2c_member) members; /* with the index and the table of names */
	struct d2c_arena names;
};

bool d2c_is_archive(struct d2c_bytes bytes);
/* `out` is zeroed; the caller frees it either way. A thin archive is refused. */
bool d2c_archive_read(struct d2c_bytes bytes, struct d2c_archive *out, struct d2c_error *err);
/* Keeps every header but for its size, and points the symbol index at the members' new places. */
bool d2c_archive_write(const struct d2c_archive *archive, struct d2c_buffer *out,
		       struct d2c_error *err);
void d2c_archive_free(struct d2c_archive *archive);
