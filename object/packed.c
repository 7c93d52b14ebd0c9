#define ZLIB_CONST
#include "object/packed.h"

#include "object/compression.h"
#include "object/elf.h"
#include "support/array.h"

#include <libdeflate.h>
#include <limits.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

enum {
	MIB = 1024 * 1024,
	FIRST_STEP = 4096, /* enough to see that a file holds no ELF image */
	FRAMING_SIZE = 4096,
	XZ_MEMORY_LIMIT = 256 * MIB,
	/* The kernel's own Makefile.modinst uses these. */
	XZ_DICTIONARY_SIZE = MIB,
	GZIP_LEVEL = 6,
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

static const struct {
	const char *name;
	const char *magic;
} codecs[] = {
	[D2C_CODEC_GZIP] = { "gzip", "\x1f\x8b\x08" },
	[D2C_CODEC_XZ] = { "xz", "\xfd\x37\x7a\x58\x5a" },
	[D2C_CODEC_ZSTD] = { "zstd", "\x28\xb5\x2f\xfd" },
};

enum progress {
	GOING,
	ENDED,
	BROKEN
};

/* A streaming decoder. Each step takes from `in` and fills some of the spare room of `out`. */
struct decoder {
	enum d2c_codec codec;
	struct d2c_bytes in;
	struct d2c_buffer out;
	z_stream gzip;
	lzma_stream xz;
	ZSTD_DStream *zstd;
};

static void advance(struct decoder *decoder, const uint8_t *in, const uint8_t *out)
{
	decoder->in.size -= (size_t)(in - decoder->in.data);
	decoder->in.data = in;
	decoder->out.size = (size_t)(out - decoder->out.data);
}

static enum progress step_gzip(struct decoder *decoder, uint8_t *to, size_t room)
{
	z_stream *stream = &decoder->gzip;
	int result;

	stream->next_in = decoder->in.data;
	stream->avail_in = (uInt)D2C_MIN(decoder->in.size, UINT_MAX);
	stream->next_out = to;
	stream->avail_out = (uInt)D2C_MIN(room, UINT_MAX);
	result = inflate(stream, Z_NO_FLUSH);
	advance(decoder, stream->next_in, stream->next_out);
	if (result == Z_STREAM_END && !decoder->in.size)
		return ENDED;
	if (result == Z_STREAM_END)
		result = inflateReset(stream);
	return result == Z_OK ? GOING : BROKEN;
}

static enum progress step_xz(struct decoder *decoder, uint8_t *to, size_t room)
{
	lzma_stream *stream = &decoder->xz;
	lzma_ret result;

	stream->next_in = decoder->in.data;
	stream->avail_in = decoder->in.size;
	stream->next_out = to;
	stream->avail_out = room;
	result = lzma_code(stream, LZMA_FINISH);
	advance(decoder, stream->next_in, stream->next_out);
	if (result == LZMA_STREAM_END)
		return ENDED;
	return result == LZMA_OK ? GOING : BROKEN;
}

static enum progress step_zstd(struct decoder *decoder, uint8_t *to, size_t room)
{
	ZSTD_inBuffer in = { decoder->in.data, decoder->in.size, 0 };
	ZSTD_outBuffer out = { to, room, 0 };
	size_t wanted = ZSTD_decompressStream(decoder->zstd, &out, &in);

	advance(decoder, decoder->in.data + in.pos, to + out.pos);
	if (!wanted && !decoder->in.size)
		return ENDED;
	return ZSTD_isError(wanted) || (!in.pos && !out.pos) ? BROKEN : GOING;
}

static enum progress step(struct decoder *decoder, size_t room)
{
	uint8_t *to = decoder->out.data + decoder->out.size;

	if (decoder->codec == D2C_CODEC_GZIP)
		return step_gzip(decoder, to, room);
	if (decoder->codec == D2C_CODEC_XZ)
		return step_xz(decoder, to, room);
	return step_zstd(decoder, to, room);
}

static bool start(struct decoder *decoder)
{
	if (decoder->codec == D2C_CODEC_GZIP)
		return inflateInit2(&decoder->gzip, GZIP_WINDOW_BITS) == Z_OK;
	if (decoder->codec == D2C_CODEC_XZ)
		return lzma_stream_decoder(&decoder->xz, XZ_MEMORY_LIMIT, LZMA_CONCATENATED) ==
		       LZMA_OK;
	decoder->zstd = ZSTD_createDStream();
	return decoder->zstd != NULL;
}

static bool decode(struct decoder *decoder, const char *path, struct d2c_error *err)
{
	struct d2c_buffer *out = &decoder->out;
	size_t stored = decoder->in.size;
	enum progress progress = GOING;

	if (!start(decoder))
		return d2c_fail_memory(err);
	while (progress == GOING && (out->size < SELFMAG || d2c_is_elf(d2c_buffer_bytes(out)))) {
		size_t room = out->size < SELFMAG ? FIRST_STEP : MIB;

		if (!d2c_buffer_reserve(out, room))
			return d2c_fail_memory(err);
		progress = step(decoder, room);
		if (!d2c_check_expansion(stored, out->size, err))
			return false;
	}
	/* Damage can hide the magic number; a module's name then still says what was meant. */
	if (progress == BROKEN && (d2c_is_elf(d2c_buffer_bytes(out)) || strstr(path, ".ko.")))
		return d2c_fail(err, "truncated or damaged %s stream", codecs[decoder->codec].name);
	return d2c_is_elf(d2c_buffer_bytes(out)) ||
	       d2c_fail_as(err, D2C_ERROR_NOT_ELF, "not an ELF file");
}

static enum d2c_codec codec_of(struct d2c_bytes bytes)
{
	for (size_t i = 0; i < D2C_COUNT_OF(codecs); i++) {
		const char *magic = codecs[i].magic;

		if (magic && bytes.size >= strlen(magic) &&
		    memcmp(bytes.data, magic, strlen(magic)) == 0)
			return (enum d2c_codec)i;
	}
	return D2C_CODEC_NONE;
}

bool d2c_unpack(const char *path, struct d2c_contents *contents, enum d2c_codec *codec,
		struct d2c_error *err)
{
	struct decoder decoder = { .codec = codec_of(contents->bytes), .in = contents->bytes };
	bool ok;

	*codec = decoder.codec;
	if (decoder.codec == D2C_CODEC_NONE)
		return true;
	ok = decode(&decoder, path, err);
	inflateEnd(&decoder.gzip);
	lzma_end(&decoder.xz);
	ZSTD_freeDStream(decoder.zstd);
	d2c_contents_free(contents);
	contents->bytes = d2c_buffer_bytes(&decoder.out);
	return ok;
}

/* Each of these returns the size of what it wrote, or 0. */

static size_t pack_gzip(struct d2c_bytes image, uint8_t *to, size_t room)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
	size_t size = 0;

	if (compressor)
		size = libdeflate_gzip_compress(compressor, image.data, image.size, to, room);
	libdeflate_free_compressor(compressor);
	return size;
}

/* The kernel knows no check but CRC32, and allocates the whole dictionary. */
static size_t pack_xz(struct d2c_bytes image, uint8_t *to, size_t room)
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

static size_t pack_zstd(struct d2c_bytes image, uint8_t *to, size_t room)
{
	ZSTD_CCtx *context = ZSTD_createCCtx();
	size_t size = 0;

	if (context && !ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1)))
		size = ZSTD_compress2(context, to, room, image.data, image.size);
	ZSTD_freeCCtx(context);
	return ZSTD_isError(size) ? 0 : size;
}

bool d2c_pack(enum d2c_codec codec, struct d2c_bytes image, struct d2c_buffer *out,
	      struct d2c_error *err)
{
	size_t room = image.size + image.size / 64 + FRAMING_SIZE; /* above every codec's bound */
	size_t size;

	if (!d2c_buffer_reserve(out, room))
		return d2c_fail_memory(err);
	if (codec == D2C_CODEC_GZIP)
		size = pack_gzip(image, out->data + out->size, room);
	else if (codec == D2C_CODEC_XZ)
		size = pack_xz(image, out->data + out->size, room);
	else
		size = pack_zstd(image, out->data + out->size, room);
	out->size += size;
	return size || d2c_fail(err, "out of memory while compressing with %s", codecs[codec].name);
}
