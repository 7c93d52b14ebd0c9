/*
 * A changed image is its old bytes, the body, followed by a tail:
 *
 *	mark, new and moved sections, mark, section table
 *
 * - Only the ELF header differs in the body, so writing the header alone switches between tails.
 * - The first mark identifies a tail that was never switched to, the second the one in use. Both
 *   give the size of the body, so a later run puts its tail in the same place.
 * - Nothing is reclaimed that a mark does not vouch for.
 */
#pragma once

#include "object/write/edits.h"
#include "support/buffer.h"

enum {
	D2C_MARK_SIZE = 32
};

struct d2c_extent {
	uint64_t body_size;
	uint64_t used_size;	  /* only an abandoned tail lies beyond */
	struct d2c_bytes payload; /* what something else appended, as in a self-extractor */
};

struct d2c_tail {
	struct d2c_extent extent; /* of the image as it was opened */
	uint64_t offset;
	struct d2c_buffer bytes;
	uint8_t header[sizeof(Elf64_Ehdr)];
	size_t header_size;
};

struct d2c_extent d2c_find_extent(const struct d2c_object *object);

/* The tail that follows the body, for finished edits. The caller frees out->bytes either way. */
bool d2c_build_tail(const struct d2c_edits *edits, struct d2c_tail *out, struct d2c_error *err);
/* Whether the image already is what the finished edits would make of it. */
bool d2c_is_written(const struct d2c_edits *edits);
/*
 * Changes an image within its file, such that after every step it is the old or the new.
 * `fd` is that file, locked and open for writing. The edits are finished.
 */
bool d2c_write_in_place(int fd, const struct d2c_edits *edits, struct d2c_error *err);
