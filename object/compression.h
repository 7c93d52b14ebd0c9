/*
 * Compressed streams: those whose size is declared beside them, as in an ELF section or a CTF
 * container, and whole gzip, xz or zstd files.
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

struct d2c_codec;
struct d2c_decoder;

enum d2c_decoding {
	D2C_DECODING,
	D2C_DECODED,
	D2C_UNDECODABLE /* truncated or damaged */
};

/* *codec is NULL for what is not a compressed file. Fails if this build lacks the codec. */
bool d2c_find_codec(struct d2c_bytes bytes, const struct d2c_codec **codec, struct d2c_error *err);
const char *d2c_codec_name(const struct d2c_codec *codec);
/* Appends a file that the Linux kernel's own decompressors accept. */
bool d2c_compress(const struct d2c_codec *codec, struct d2c_bytes image, struct d2c_buffer *out,
		  struct d2c_error *err);

/* Borrows the stream. NULL without memory. */
struct d2c_decoder *d2c_decoder_new(const struct d2c_codec *codec, struct d2c_bytes stream);
/* Appends at most `room` more bytes, which the caller has reserved. */
enum d2c_decoding d2c_decode(struct d2c_decoder *decoder, struct d2c_buffer *out, size_t room);
/* Accepts NULL. */
void d2c_decoder_free(struct d2c_decoder *decoder);
