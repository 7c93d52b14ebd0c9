/*
 * Compressed streams: those whose size is declared beside them, as in an ELF section or a CTF
 * container, and whole gzip, xz, zstd or LZ4 files.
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

/* A zlib or zstd stream that must give exactly `size` bytes. */
struct d2c_compressed {
	struct d2c_bytes stream;
	uint64_t size;
	bool is_zstd;
	bool is_mapped; /* from a file, so its pages can leave the resident set once read */
};

bool d2c_decompress(const struct d2c_compressed *compressed, void *to, struct d2c_error *err);

/* Gives those bytes in order, a part at a time. */
struct d2c_stream;

/* NULL without memory. */
struct d2c_stream *d2c_stream_open(const struct d2c_compressed *compressed);
/* `size` is at most what is left. Only the read of the last part checks the checksum. */
bool d2c_stream_read(struct d2c_stream *stream, void *to, size_t size, struct d2c_error *err);
/* Accepts NULL. */
void d2c_stream_close(struct d2c_stream *stream);

/* Replaces all after the header with a zlib stream, made quickly rather than small. */
bool d2c_deflate_behind(struct d2c_buffer *container, size_t header_size, struct d2c_error *err);

struct d2c_codec;

enum {
	D2C_HEAD_SIZE = 4096
};

/* Tells a kind of file by its first D2C_HEAD_SIZE bytes. */
typedef bool d2c_head_test(struct d2c_bytes head);

/* *codec is NULL for what is not a compressed file. Fails if this build lacks the codec. */
bool d2c_find_codec(struct d2c_bytes bytes, const struct d2c_codec **codec, struct d2c_error *err);
/* Gives the ELF image inside the file. Anything else fails at once with D2C_ERROR_NOT_ELF. */
bool d2c_decompress_elf(const struct d2c_codec *codec, const char *path, struct d2c_bytes stream,
			struct d2c_buffer *image, struct d2c_error *err);
/* Gives what is inside the file, but only its head if `is_wanted` refuses that. */
bool d2c_decompress_if(const struct d2c_codec *codec, struct d2c_bytes stream,
		       d2c_head_test *is_wanted, struct d2c_buffer *out, struct d2c_error *err);
/* Gives what is inside the first stream, whatever follows that. */
bool d2c_decompress_first(const struct d2c_codec *codec, struct d2c_bytes stream,
			  struct d2c_buffer *out, struct d2c_error *err);
/* Appends a file that the Linux kernel's own decompressors accept. */
bool d2c_compress(const struct d2c_codec *codec, struct d2c_bytes image, struct d2c_buffer *out,
		  struct d2c_error *err);
