/* The codecs of compressed sections and compressed modules. */
#pragma once

#include "object/contents.h"
#include "support/buffer.h"

enum d2c_codec {
	D2C_CODEC_NONE,
	D2C_CODEC_ZLIB,
	D2C_CODEC_GZIP,
	D2C_CODEC_XZ,
	D2C_CODEC_ZSTD,
};

/* Fails if `stored` bytes are not allowed to stand for `expanded` ones. */
bool d2c_check_expansion(uint64_t stored, uint64_t expanded, struct d2c_error *err);

/* Inflates a zlib stream that must give exactly `size` bytes. *used, unless NULL, is its length. */
bool d2c_inflate(struct d2c_bytes stream, void *to, size_t size, size_t *used,
		 struct d2c_error *err);
/* Decompresses a zlib or zstd stream that must give exactly `size` bytes. */
bool d2c_decompress(enum d2c_codec codec, struct d2c_bytes stream, void *to, size_t size,
		    struct d2c_error *err);

/*
 * If the contents are compressed with gzip, xz or zstd, replaces them with the ELF image inside;
 * anything else inside fails at once with D2C_ERROR_NOT_ELF. The caller frees them either way.
 */
bool d2c_unpack(const char *path, struct d2c_contents *contents, enum d2c_codec *codec,
		struct d2c_error *err);
/* Appends a gzip, xz or zstd file that the Linux kernel's own decompressors accept. */
bool d2c_pack(enum d2c_codec codec, struct d2c_bytes image, struct d2c_buffer *out,
	      struct d2c_error *err);
