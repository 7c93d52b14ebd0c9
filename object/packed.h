/* An ELF file that is compressed as a whole, as Linux installs its modules. */
#pragma once

#include "object/contents.h"
#include "support/buffer.h"

enum d2c_codec {
	D2C_CODEC_NONE,
	D2C_CODEC_GZIP,
	D2C_CODEC_XZ,
	D2C_CODEC_ZSTD,
};

/*
 * If the contents are compressed with gzip, xz or zstd, replaces them with the ELF image inside;
 * anything else inside fails at once with D2C_ERROR_NOT_ELF. The caller frees them either way.
 */
bool d2c_unpack(const char *path, struct d2c_contents *contents, enum d2c_codec *codec,
		struct d2c_error *err);
/* Appends a gzip, xz or zstd file that the Linux kernel's own decompressors accept. */
bool d2c_pack(enum d2c_codec codec, struct d2c_bytes image, struct d2c_buffer *out,
	      struct d2c_error *err);
