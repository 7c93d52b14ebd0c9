/* zlib, zstd, xz and LZ4 behind one interface. */
#define ZLIB_CONST
#include "object/compression.h"

#include "object/elf.h"
#include "support/array.h"
#include "support/os.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <limits.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>
#if D2C_HAVE_LIBISAL
#include <isa-l/igzip_lib.h>
#endif
#if D2C_HAVE_LIBLZMA
#include <lzma.h>
#endif
#if D2C_HAVE_LIBLZ4
#include <lz4.h>
#include <lz4frame.h>
#endif

#define LZ4_LEGACY_MAGIC "\x02\x21\x4c\x18"

enum {
	/* The most that deflate can reach. Real DWARF stays under 50. */
	MAX_RATIO = 1032,
	ALWAYS_ALLOWED = 16 * 1024 * 1024,
};

enum {
	MIB = 1024 * 1024,
	DEFLATE_LEVEL = 1,
	DECODE_STEP = MIB,
	RELEASE_STEP = 2 * MIB,
	/* libdeflate is the fastest, but has all its input resident at once. */
	MAX_INFLATED_AT_ONCE = 32 * MIB,
	LZ4_LEGACY_BLOCK_SIZE = 8 * MIB,
	FRAMING_SIZE = 4096,
	XZ_MEMORY_LIMIT = 256 * MIB,
	/* The kernel's own Makefile.modinst uses these. */
	XZ_DICTIONARY_SIZE = MIB,
	GZIP_LEVEL = 6,
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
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

/* Appends a zlib stream. Fails if any write to `out` has. */
static bool put_deflated(struct d2c_bytes bytes, struct d2c_buffer *out, struct d2c_error *err)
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

bool d2c_deflate_behind(struct d2c_buffer *container, size_t header_size, struct d2c_error *err)
{
	struct d2c_buffer plain = *container;
	struct d2c_bytes body = { plain.data + header_size, plain.size - header_size };
	bool ok;

	*container = (struct d2c_buffer){ .big_endian = plain.big_endian };
	d2c_put_bytes(container, plain.data, header_size);
	ok = put_deflated(body, container, err);
	d2c_buffer_free(&plain);
	return ok;
}

enum decoding {
	DECODING,
	DECODED,
	UNDECODABLE, /* truncated or damaged */
	PAST_LIMIT,  /* it asks for more memory than a decoder may take */
	NO_MEMORY,
};

struct decoder {
	struct d2c_bytes in;  /* what is left */
	uint8_t *out;	      /* where the next byte goes */
	bool ends_with_first; /* stream: what follows that is not ours */
	z_stream gzip;
#if D2C_HAVE_LIBISAL
	struct inflate_state *zlib;
#endif
#if D2C_HAVE_LIBLZMA
	lzma_stream xz;
#endif
#if D2C_HAVE_LIBLZ4
	LZ4F_dctx *lz4;
#endif
	ZSTD_DStream *zstd;
};

struct d2c_codec {
	const char *name, *magic;
	const char *missing_library; /* if this build lacks it; the rest is then zero */
	bool (*start)(struct decoder *decoder);
	enum decoding (*step)(struct decoder *decoder, size_t room);
	/* Returns the size of what it wrote, or 0. NULL if no kernel would load such a module. */
	size_t (*compress)(struct d2c_bytes image, uint8_t *to, size_t room);
	size_t least_room; /* that a step needs */
};

static void advance(struct decoder *decoder, const uint8_t *in, uint8_t *out)
{
	decoder->in.size -= (size_t)(in - decoder->in.data);
	decoder->in.data = in;
	decoder->out = out;
}

static void end_decoder(struct decoder *decoder)
{
	inflateEnd(&decoder->gzip);
#if D2C_HAVE_LIBISAL
	free(decoder->zlib);
#endif
#if D2C_HAVE_LIBLZMA
	lzma_end(&decoder->xz);
#endif
#if D2C_HAVE_LIBLZ4
	LZ4F_freeDecompressionContext(decoder->lz4);
#endif
	ZSTD_freeDStream(decoder->zstd);
}

/* Asked at the end of a stream. */
static bool is_last(const struct decoder *decoder)
{
	return decoder->ends_with_first || !decoder->in.size;
}

static bool start_gzip(struct decoder *decoder)
{
	return inflateInit2(&decoder->gzip, GZIP_WINDOW_BITS) == Z_OK;
}

static enum decoding step_gzip(struct decoder *decoder, size_t room)
{
	z_stream *stream = &decoder->gzip;
	int result;

	stream->next_in = decoder->in.data;
	stream->avail_in = (uInt)D2C_MIN(decoder->in.size, UINT_MAX);
	stream->next_out = decoder->out;
	stream->avail_out = (uInt)D2C_MIN(room, UINT_MAX);
	result = inflate(stream, Z_NO_FLUSH);
	advance(decoder, stream->next_in, stream->next_out);
	if (result == Z_STREAM_END && is_last(decoder))
		return DECODED;
	if (result == Z_STREAM_END)
		result = inflateReset(stream);
	if (result == Z_MEM_ERROR)
		return NO_MEMORY;
	return result == Z_OK ? DECODING : UNDECODABLE;
}

static size_t compress_gzip(struct d2c_bytes image, uint8_t *to, size_t room)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
	size_t size = 0;

	if (compressor)
		size = libdeflate_gzip_compress(compressor, image.data, image.size, to, room);
	libdeflate_free_compressor(compressor);
	return size;
}

#if D2C_HAVE_LIBISAL
static bool start_zlib(struct decoder *decoder)
{
	decoder->zlib = malloc(sizeof(*decoder->zlib));
	if (!decoder->zlib)
		return false;
	isal_inflate_init(decoder->zlib);
	decoder->zlib->crc_flag = ISAL_ZLIB;
	return true;
}

static enum decoding step_zlib(struct decoder *decoder, size_t room)
{
	struct inflate_state *stream = decoder->zlib;
	bool has_moved;

	stream->next_in = (uint8_t *)decoder->in.data;
	stream->avail_in = (uint32_t)D2C_MIN(decoder->in.size, INT_MAX);
	stream->next_out = decoder->out;
	stream->avail_out = (uint32_t)D2C_MIN(room, INT_MAX);
	/* Takes the lines from other CPUs' caches at once, where decoding would stall on each. */
	memset(stream->next_out, 0, stream->avail_out);
	if (isal_inflate(stream) != ISAL_DECOMP_OK)
		return UNDECODABLE;
	has_moved = stream->next_in != decoder->in.data || stream->next_out != decoder->out;
	advance(decoder, stream->next_in, stream->next_out);
	if (stream->block_state == ISAL_BLOCK_FINISH)
		return DECODED;
	return has_moved ? DECODING : UNDECODABLE;
}
#else
static bool start_zlib(struct decoder *decoder)
{
	decoder->ends_with_first = true;
	return inflateInit(&decoder->gzip) == Z_OK;
}

static enum decoding step_zlib(struct decoder *decoder, size_t room)
{
	return step_gzip(decoder, room);
}
#endif

#if D2C_HAVE_LIBLZMA
static bool start_xz(struct decoder *decoder)
{
	return lzma_stream_decoder(&decoder->xz, XZ_MEMORY_LIMIT,
				   decoder->ends_with_first ? 0 : LZMA_CONCATENATED) == LZMA_OK;
}

static enum decoding step_xz(struct decoder *decoder, size_t room)
{
	lzma_stream *stream = &decoder->xz;
	lzma_ret result;

	stream->next_in = decoder->in.data;
	stream->avail_in = decoder->in.size;
	stream->next_out = decoder->out;
	stream->avail_out = room;
	result = lzma_code(stream, LZMA_FINISH);
	advance(decoder, stream->next_in, stream->next_out);
	if (result == LZMA_STREAM_END)
		return DECODED;
	if (result == LZMA_MEMLIMIT_ERROR)
		return PAST_LIMIT;
	if (result == LZMA_MEM_ERROR)
		return NO_MEMORY;
	return result == LZMA_OK ? DECODING : UNDECODABLE;
}

/* The kernel knows no check but CRC32, and allocates the whole dictionary. */
static size_t compress_xz(struct d2c_bytes image, uint8_t *to, size_t room)
{
	lzma_options_lzma options;
	lzma_filter filters[] = { { LZMA_FILTER_LZMA2, &options }, { LZMA_VLI_UNKNOWN, NULL } };
	size_t size = 0;

	lzma_lzma_preset(&options, LZMA_PRESET_DEFAULT);
	options.dict_size = XZ_DICTIONARY_SIZE;
	if (lzma_stream_buffer_encode(filters, LZMA_CHECK_CRC32, NULL, image.data, image.size, to,
				      &size, room) != LZMA_OK)
		return 0;
	return size;
}
#endif

static bool start_zstd(struct decoder *decoder)
{
	decoder->zstd = ZSTD_createDStream();
	return decoder->zstd != NULL;
}

/* The declared size bounds how much of a window is used. */
static bool start_zstd_of_any_window(struct decoder *decoder)
{
	int widest = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;

	return start_zstd(decoder) &&
	       !ZSTD_isError(ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, widest));
}

static enum decoding step_zstd(struct decoder *decoder, size_t room)
{
	ZSTD_inBuffer in = { decoder->in.data, decoder->in.size, 0 };
	ZSTD_outBuffer out = { decoder->out, room, 0 };
	size_t wanted = ZSTD_decompressStream(decoder->zstd, &out, &in);

	advance(decoder, decoder->in.data + in.pos, decoder->out + out.pos);
	if (!wanted && is_last(decoder))
		return DECODED;
	if (ZSTD_getErrorCode(wanted) == ZSTD_error_frameParameter_windowTooLarge)
		return PAST_LIMIT;
	if (ZSTD_getErrorCode(wanted) == ZSTD_error_memory_allocation)
		return NO_MEMORY;
	return ZSTD_isError(wanted) || (!in.pos && !out.pos) ? UNDECODABLE : DECODING;
}

static size_t compress_zstd(struct d2c_bytes image, uint8_t *to, size_t room)
{
	ZSTD_CCtx *context = ZSTD_createCCtx();
	size_t size = 0;

	if (context && !ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1)))
		size = ZSTD_compress2(context, to, room, image.data, image.size);
	ZSTD_freeCCtx(context);
	return ZSTD_isError(size) ? 0 : size;
}

#if D2C_HAVE_LIBLZ4
static bool start_lz4(struct decoder *decoder)
{
	return !LZ4F_isError(LZ4F_createDecompressionContext(&decoder->lz4, LZ4F_VERSION));
}

static enum decoding step_lz4(struct decoder *decoder, size_t room)
{
	size_t used = decoder->in.size;
	size_t wanted =
		LZ4F_decompress(decoder->lz4, decoder->out, &room, decoder->in.data, &used, NULL);

	/* The shared library tells its errors apart only by name. */
	if (LZ4F_isError(wanted))
		return strstr(LZ4F_getErrorName(wanted), "allocation") ? NO_MEMORY : UNDECODABLE;
	advance(decoder, decoder->in.data + used, decoder->out + room);
	if (!wanted && is_last(decoder))
		return DECODED;
	return used || room ? DECODING : UNDECODABLE;
}

/* Linux's form: blocks, each after its size. Nothing ends them, but the total size may follow. */
static enum decoding step_lz4_legacy(struct decoder *decoder, size_t room)
{
	const uint8_t *block;
	uint32_t size;
	int made;

	if (decoder->in.size <= sizeof(size))
		return DECODED;
	block = decoder->in.data + sizeof(size);
	size = d2c_load32(decoder->in.data, false);
	if (memcmp(decoder->in.data, LZ4_LEGACY_MAGIC, sizeof(size)) == 0) {
		advance(decoder, block, decoder->out);
		return DECODING;
	}
	if (size > decoder->in.size - sizeof(size) || size > INT_MAX)
		return UNDECODABLE;
	made = LZ4_decompress_safe((const char *)block, (char *)decoder->out, (int)size, (int)room);
	if (made < 0)
		return UNDECODABLE;
	advance(decoder, block + size, decoder->out + made);
	return DECODING;
}
#endif

#if D2C_HAVE_LIBLZMA
#define WITH_LIBLZMA(...) NULL, __VA_ARGS__
#else
#define WITH_LIBLZMA(...) .missing_library = "liblzma"
#endif
#if D2C_HAVE_LIBLZ4
#define WITH_LIBLZ4(...) NULL, __VA_ARGS__
#else
#define WITH_LIBLZ4(...) .missing_library = "liblz4"
#endif

static const struct d2c_codec codecs[] = {
	{ "gzip", "\x1f\x8b\x08", NULL, start_gzip, step_gzip, .compress = compress_gzip },
	{ "zstd", "\x28\xb5\x2f\xfd", NULL, start_zstd, step_zstd, .compress = compress_zstd },
	{ "xz", "\xfd\x37\x7a\x58\x5a", WITH_LIBLZMA(start_xz, step_xz, .compress = compress_xz) },
	{ "LZ4", "\x04\x22\x4d\x18", WITH_LIBLZ4(start_lz4, .step = step_lz4) },
	{ "LZ4", LZ4_LEGACY_MAGIC,
	  WITH_LIBLZ4(.step = step_lz4_legacy, .least_room = LZ4_LEGACY_BLOCK_SIZE) },
};

bool d2c_find_codec(struct d2c_bytes bytes, const struct d2c_codec **codec, struct d2c_error *err)
{
	*codec = NULL;
	for (const struct d2c_codec *row = codecs; row < codecs + D2C_COUNT_OF(codecs); row++) {
		if (bytes.size < strlen(row->magic) ||
		    memcmp(bytes.data, row->magic, strlen(row->magic)) != 0)
			continue;
		if (row->missing_library)
			return d2c_fail(err,
					"compressed with %s, but this dwarf2ctf was built without "
					"%s; decompress it first",
					row->name, row->missing_library);
		*codec = row;
	}
	return true;
}

/* Stops early, with *result still DECODING, once `is_wanted` has refused the head. */
static bool take_steps(const struct d2c_codec *codec, struct decoder *decoder,
		       d2c_head_test *is_wanted, struct d2c_buffer *out, enum decoding *result,
		       struct d2c_error *err)
{
	size_t stored = decoder->in.size;

	if (codec->start && !codec->start(decoder))
		return d2c_fail_memory(err);
	do {
		size_t room = out->size < D2C_HEAD_SIZE ? D2C_HEAD_SIZE : DECODE_STEP;

		room = D2C_MAX(room, codec->least_room);
		if (!d2c_buffer_reserve(out, room))
			return d2c_fail_memory(err);
		decoder->out = out->data + out->size;
		*result = codec->step(decoder, room);
		out->size = (size_t)(decoder->out - out->data);
		if (!d2c_check_expansion(stored, out->size, err))
			return false;
	} while (*result == DECODING &&
		 (out->size < D2C_HEAD_SIZE || !is_wanted || is_wanted(d2c_buffer_bytes(out))));
	return true;
}

/* Leaves it to the caller to say whether UNDECODABLE is a failure. */
static bool decode(const struct d2c_codec *codec, struct decoder decoder, d2c_head_test *is_wanted,
		   struct d2c_buffer *out, enum decoding *result, struct d2c_error *err)
{
	bool ok = take_steps(codec, &decoder, is_wanted, out, result, err);

	end_decoder(&decoder);
	if (ok && *result == NO_MEMORY)
		return d2c_fail_memory(err);
	if (ok && *result == PAST_LIMIT)
		return d2c_fail(err,
				"its %s stream has a window past the limit of what a decoder may "
				"take; decompress it first",
				codec->name);
	return ok;
}

static bool fail_undecodable(const struct d2c_codec *codec, struct d2c_error *err)
{
	return d2c_fail(err, "truncated or damaged %s stream", codec->name);
}

bool d2c_decompress_elf(const struct d2c_codec *codec, const char *path, struct d2c_bytes stream,
			struct d2c_buffer *image, struct d2c_error *err)
{
	enum decoding result;
	bool is_elf;

	if (!decode(codec, (struct decoder){ .in = stream }, d2c_is_elf, image, &result, err))
		return false;
	is_elf = d2c_is_elf(d2c_buffer_bytes(image));
	/* Damage can hide the magic number; a module's name then still says what was meant. */
	if (result == UNDECODABLE && (is_elf || strstr(path, ".ko.")))
		return fail_undecodable(codec, err);
	return is_elf || d2c_fail_as(err, D2C_ERROR_NOT_ELF, "not an ELF file");
}

bool d2c_decompress_if(const struct d2c_codec *codec, struct d2c_bytes stream,
		       d2c_head_test *is_wanted, struct d2c_buffer *out, struct d2c_error *err)
{
	enum decoding result;

	return decode(codec, (struct decoder){ .in = stream }, is_wanted, out, &result, err) &&
	       (result != UNDECODABLE || fail_undecodable(codec, err));
}

bool d2c_decompress_first(const struct d2c_codec *codec, struct d2c_bytes stream,
			  struct d2c_buffer *out, struct d2c_error *err)
{
	struct decoder decoder = { .in = stream, .ends_with_first = true };
	enum decoding result;

	return decode(codec, decoder, NULL, out, &result, err) &&
	       (result != UNDECODABLE || fail_undecodable(codec, err));
}

bool d2c_compress(const struct d2c_codec *codec, struct d2c_bytes image, struct d2c_buffer *out,
		  struct d2c_error *err)
{
	size_t room = image.size + image.size / 64 + FRAMING_SIZE; /* above every codec's bound */
	size_t size;

	if (!codec->compress)
		return d2c_fail(err, "%s is read, but not written; decompress it first",
				codec->name);
	if (!d2c_buffer_reserve(out, room))
		return d2c_fail_memory(err);
	size = codec->compress(image, out->data + out->size, room);
	out->size += size;
	return size || d2c_fail(err, "out of memory while compressing with %s", codec->name);
}

struct d2c_stream {
	const struct d2c_codec *codec;
	struct decoder decoder;
	enum decoding result; /* of the last step */
	uint64_t size, left;
	const uint8_t *resident; /* where the mapped input that is not yet released starts */
};

struct d2c_stream *d2c_stream_open(const struct d2c_compressed *compressed)
{
	static const struct d2c_codec zlib = { "zlib", .start = start_zlib, .step = step_zlib };
	static const struct d2c_codec zstd = { "zstd", .start = start_zstd_of_any_window,
					       .step = step_zstd };
	struct d2c_stream *stream = malloc(sizeof(*stream));

	if (!stream)
		return NULL;
	*stream = (struct d2c_stream){
		.codec = compressed->is_zstd ? &zstd : &zlib,
		.decoder.in = compressed->stream,
		.result = DECODING,
		.size = compressed->size,
		.left = compressed->size,
		.resident = compressed->is_mapped ? compressed->stream.data : NULL,
	};
	if (stream->codec->start(&stream->decoder))
		return stream;
	d2c_stream_close(stream);
	return NULL;
}

/* Gives fewer bytes only if the stream has ended or failed. */
static size_t take_bytes(struct d2c_stream *stream, uint8_t *to, size_t size)
{
	struct decoder *decoder = &stream->decoder;
	size_t done = 0;

	for (; done < size && stream->result == DECODING; done = (size_t)(decoder->out - to)) {
		decoder->out = to + done;
		stream->result = stream->codec->step(decoder, D2C_MIN(size - done, DECODE_STEP));
		if (stream->resident && decoder->in.data - stream->resident >= RELEASE_STEP) {
			d2c_os_release_pages(stream->resident,
					     (size_t)(decoder->in.data - stream->resident));
			stream->resident = decoder->in.data;
		}
	}
	return done;
}

bool d2c_stream_read(struct d2c_stream *stream, void *to, size_t size, struct d2c_error *err)
{
	bool ok = take_bytes(stream, to, size) == size;
	uint8_t surplus;

	stream->left -= size;
	if (ok && !stream->left)
		ok = !take_bytes(stream, &surplus, 1) && stream->result == DECODED;
	if (stream->result == NO_MEMORY)
		return d2c_fail_memory(err);
	return ok || fail_damaged(stream->codec->name, stream->size, err);
}

void d2c_stream_close(struct d2c_stream *stream)
{
	if (stream)
		end_decoder(&stream->decoder);
	free(stream);
}

bool d2c_decompress(const struct d2c_compressed *compressed, void *to, struct d2c_error *err)
{
	bool ok;

	if (compressed->is_zstd || compressed->stream.size > MAX_INFLATED_AT_ONCE) {
		struct d2c_stream *stream = d2c_stream_open(compressed);

		ok = stream ? d2c_stream_read(stream, to, compressed->size, err)
			    : d2c_fail_memory(err);
		d2c_stream_close(stream);
		return ok;
	}
	ok = d2c_inflate(compressed->stream, to, compressed->size, NULL, err);
	if (compressed->is_mapped && compressed->stream.size >= RELEASE_STEP)
		d2c_os_release_pages(compressed->stream.data, compressed->stream.size);
	return ok;
}
