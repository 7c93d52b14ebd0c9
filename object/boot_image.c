#include "object/boot_image.h"

#include "support/array.h"

/* Offsets in the headers, whose fields are little-endian on every machine. */
enum {
	BZIMAGE_SETUP_SECTORS = 0x1f1,
	BZIMAGE_MAGIC = 0x202,
	BZIMAGE_PAYLOAD = 0x248,
	ZBOOT_MAGIC = 4,
	ZBOOT_PAYLOAD = 8,
	IMAGE_MAGIC = 0x38,
};

enum {
	MAGIC_SIZE = 4,
	PLACE_SIZE = 8,
	SECTOR_SIZE = 512,
	USUAL_SETUP_SECTORS = 4, /* where the header says 0 */
};

static const struct kind {
	const char *magic;
	size_t magic_at;
	size_t payload_at;	/* of the compressed kernel's offset and size; 0 if uncompressed */
	bool counts_from_setup; /* that offset does, from the end of the real-mode code */
} kinds[] = {
	{ "HdrS", BZIMAGE_MAGIC, BZIMAGE_PAYLOAD, true },
	{ "zimg", ZBOOT_MAGIC, ZBOOT_PAYLOAD, false },
	{ "ARM\x64", IMAGE_MAGIC, 0, false },
	{ "RSC\x05", IMAGE_MAGIC, 0, false },
};

static const struct kind *kind_of(struct d2c_bytes head)
{
	for (const struct kind *kind = kinds; kind < kinds + D2C_COUNT_OF(kinds); kind++)
		if (head.size >=
			    D2C_MAX(kind->magic_at + MAGIC_SIZE, kind->payload_at + PLACE_SIZE) &&
		    memcmp(head.data + kind->magic_at, kind->magic, MAGIC_SIZE) == 0)
			return kind;
	return NULL;
}

bool d2c_is_boot_image(struct d2c_bytes head)
{
	return kind_of(head) != NULL;
}

static bool find_payload(const struct kind *kind, struct d2c_bytes image, struct d2c_bytes *payload,
			 struct d2c_error *err)
{
	uint64_t offset = d2c_load32(image.data + kind->payload_at, false);
	uint32_t size = d2c_load32(image.data + kind->payload_at + sizeof(size), false);

	if (kind->counts_from_setup) {
		uint64_t sectors = image.data[BZIMAGE_SETUP_SECTORS];

		offset += (1 + (sectors ? sectors : USUAL_SETUP_SECTORS)) * SECTOR_SIZE;
	}
	if (!d2c_in_bounds(offset, size, image.size))
		return d2c_fail(err,
				"truncated or damaged: the boot image's kernel runs past the end, "
				"at %zu bytes",
				image.size);
	*payload = (struct d2c_bytes){ image.data + offset, size };
	return true;
}

bool d2c_unpack_boot_image(struct d2c_contents *contents, struct d2c_error *err)
{
	const struct kind *kind = kind_of(contents->bytes);
	struct d2c_buffer kernel = { 0 };
	const struct d2c_codec *codec;
	struct d2c_bytes payload;

	if (!kind || !kind->payload_at)
		return true;
	if (!find_payload(kind, contents->bytes, &payload, err) ||
	    !d2c_find_codec(payload, &codec, err))
		return false;
	if (!codec)
		return d2c_fail(err, "the boot image's kernel is not compressed with gzip, xz, "
				     "zstd or LZ4; unpack it with Linux's scripts/extract-vmlinux");
	return d2c_contents_replace(contents, &kernel,
				    d2c_decompress_first(codec, payload, &kernel, err), err);
}
