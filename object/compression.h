/*
 * Compressed streams whose size is declared beside them, as in an ELF section or a CTF container.
 *
 * A declared size is input: it passes d2c_check_expansion() before memory is taken for it.
 */
#pragma once

#include "support/buffer.h"

/* Fails if `stored` bytes are not allowed to stand for `expanded` ones. */
bool d2c_check_expansion(uint64_t stored, uint64_t expanded, struct d2c_error *err);

/* Inflates a zlib stream that must give exactly `size` bytes. *used, unless NULL, is its length. */
bool d2c_inflate(struct d2c_bytes stream, void *to, size_t size, size_t *used,
		 struct d2c_error *err);
/* Decompresses a zstd stream that must give exactly `size` bytes. */
bool d2c_decompress_zstd(struct d2c_bytes stream, void *to, size_t size, struct d2c_error *err);

/* Appends a zlib stream, made quickly rather than small. Fails if any write to `out` has. */
bool d2c_deflate(struct d2c_bytes bytes, struct d2c_buffer *out, struct d2c_error *err);
