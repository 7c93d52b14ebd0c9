#include "object/compression.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <zstd.h>

enum {
	/* The most that deflate can reach. Real DWARF stays under 50. */
	MAX_RATIO = 1032,
	ALWAYS_ALLOWED = 16 * 1024 * 1024,
};

enum {
	DEFLATE_LEVEL = 1
};

bool d2c_check_expansion(uint64_t stored, uint64_t expanded, struct d2c_error *err)
{
	if (expanded <= ALWAYS_ALLOWED || (expanded - ALWAYS_ALLOWED) / MAX_RATIO <= stored)
		return true;
	return d2c_fail(err,
			"%" PRIu64 " bytes would expand to %" PRIu64
			", past the limit of %d times; if the file is sound, decompress it first",
			stored, expanded, MAX_RATIO);
}

static bool fail_damaged(const char *codec, size_t size, struct d2c_error *err)
{
	return d2c_fail(err, "damaged: its %s stream does not give the %zu bytes declared", codec,
			size);
}

bool d2c_inflate(struct d2c_bytes stream, void *to, size_t size, size_t *used,
		 struct d2c_error *err)
{
	struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
	enum libdeflate_result result;

	if (!decompressor)
		return d2c_fail_memory(err);
	result = libdeflate_zlib_decompress_ex(decompressor, stream.data, stream.size, to, size,
					       used, NULL);
	libdeflate_free_decompressor(decompressor);
	return result == LIBDEFLATE_SUCCESS || fail_damaged("zlib", size, err);
}

bool d2c_decompress_zstd(struct d2c_bytes stream, void *to, size_t size, struct d2c_error *err)
{
	return ZSTD_decompress(to, size, stream.data, stream.size) == size ||
	       fail_damaged("zstd", size, err);
}

bool d2c_deflate(struct d2c_bytes bytes, struct d2c_buffer *out, struct d2c_error *err)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
	size_t room = libdeflate_zlib_compress_bound(compressor, bytes.size);
	bool ok = compressor && d2c_buffer_reserve(out, room) && !out->failed;

	if (ok)
		out->size += libdeflate_zlib_compress(compressor, bytes.data, bytes.size,
						      out->data + out->size, room);
	libdeflate_free_compressor(compressor);
	return ok || d2c_fail_memory(err);
}
