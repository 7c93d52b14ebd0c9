/* A section's final contents: decompressed, relocated, and made only once. */
#include "object/compression.h"
#include "object/fields.h"
#include "object/relocate.h"
#include "object/state.h"
#include "support/os.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* zlib-gnu: "ZLIB", then the size in 8 big-endian bytes. */
enum {
	GNU_MAGIC_SIZE = 4,
	GNU_HEADER_SIZE = 12
};

static bool is_gnu_compressed(const struct d2c_object *object, const struct d2c_section *section)
{
	struct d2c_bytes stored = d2c_section_stored_bytes(object, section);

	return d2c_section_has_prefix(section, ".zdebug") && stored.size >= GNU_HEADER_SIZE &&
	       memcmp(stored.data, "ZLIB", GNU_MAGIC_SIZE) == 0;
}

static bool is_compressed(const struct d2c_object *object, const struct d2c_section *section)
{
	return (section->flags & SHF_COMPRESSED) || is_gnu_compressed(object, section);
}

static bool is_relocated(const struct d2c_object *object, const struct d2c_section *section)
{
	return object->type == ET_REL && object->state->sections[section->index].relocations &&
	       d2c_section_is_dwarf(section);
}

static bool is_stored_as_is(const struct d2c_object *object, const struct d2c_section *section)
{
	return !d2c_section_has_contents(section) ||
	       (!is_compressed(object, section) && !is_relocated(object, section));
}

bool d2c_section_is_in_file(const struct d2c_object *object, const struct d2c_section *section)
{
	return object->fd >= 0 && d2c_section_has_contents(section) &&
	       is_stored_as_is(object, section);
}

void d2c_object_release_pages(const struct d2c_object *object, struct d2c_bytes contents)
{
	if (object->fd >= 0 &&
	    (uintptr_t)contents.data - (uintptr_t)object->image.data < object->image.size)
		d2c_os_release_pages(contents.data, contents.size);
}

struct compressed {
	bool is_zstd;
	struct d2c_bytes stream;
	uint64_t size;
};

static bool read_compression_header(const struct d2c_object *object,
				    const struct d2c_section *section, struct compressed *out,
				    struct d2c_error *err)
{
	struct d2c_bytes stored = d2c_section_stored_bytes(object, section);
	size_t header_size = GNU_HEADER_SIZE;
	uint64_t type = ELFCOMPRESS_ZLIB;

	if (section->flags & SHF_COMPRESSED) {
		header_size = D2C_ELF_SIZE(object, Chdr);
		if (stored.size < header_size)
			return d2c_fail(err, "too short for its compression header");
		type = D2C_ELF_GET(object, stored.data, Chdr, ch_type);
		out->size = D2C_ELF_GET(object, stored.data, Chdr, ch_size);
	} else {
		out->size = d2c_load64(stored.data + GNU_MAGIC_SIZE, true);
	}
	if (type != ELFCOMPRESS_ZLIB && type != ELFCOMPRESS_ZSTD)
		return d2c_fail(err, "unknown compression type %" PRIu64 "; use zlib or zstd",
				type);
	out->is_zstd = type == ELFCOMPRESS_ZSTD;
	out->stream = (struct d2c_bytes){ stored.data + header_size, stored.size - header_size };
	return d2c_check_expansion(out->stream.size, out->size, err);
}

/* On failure *out may still need freeing. */
static bool copy_out(const struct d2c_object *object, const struct d2c_section *section,
		     struct d2c_derived **out, struct d2c_error *err)
{
	struct compressed compressed;

	if (!is_compressed(object, section)) {
		*out = d2c_derived_new(object, section->size, err);
		return *out &&
		       d2c_object_copy(object, section->offset, section->size, (*out)->words, err);
	}
	if (!read_compression_header(object, section, &compressed, err))
		return false;
	*out = d2c_derived_new(object, compressed.size, err);
	if (!*out)
		return false;
	if (compressed.is_zstd)
		return d2c_decompress_zstd(compressed.stream, (*out)->words, compressed.size, err);
	return d2c_inflate(compressed.stream, (*out)->words, compressed.size, NULL, err);
}

static const struct d2c_derived *load(const struct d2c_object *object,
				      const struct d2c_section *section, struct d2c_error *err)
{
	struct d2c_derived *made = NULL;

	if (!copy_out(object, section, &made, err))
		d2c_fail_within(err, "%s", section->name);
	else if (!is_relocated(object, section) ||
		 d2c_relocate(object, section, (uint8_t *)made->words, made->size, err))
		return d2c_derived_publish(&object->state->sections[section->index].contents, made);
	free(made);
	return NULL;
}

bool d2c_object_section_bytes(const struct d2c_object *object, const struct d2c_section *section,
			      struct d2c_bytes *out, struct d2c_error *err)
{
	const struct d2c_derived *loaded;

	if (is_stored_as_is(object, section)) {
		*out = d2c_section_stored_bytes(object, section);
		return true;
	}
	loaded = object->state->sections[section->index].contents;
	if (!loaded)
		loaded = load(object, section, err);
	if (!loaded)
		return false;
	*out = (struct d2c_bytes){ (const uint8_t *)loaded->words, loaded->size };
	return true;
}

const uint8_t *d2c_section_read(const struct d2c_object *object, const struct d2c_section *section,
				uint64_t offset, size_t size, uint8_t *buffer)
{
	const struct d2c_derived *loaded = object->state->sections[section->index].contents;

	if (loaded)
		return (const uint8_t *)loaded->words + offset;
	offset += section->offset;
	if (buffer && object->fd >= 0 &&
	    pread(object->fd, buffer, size, (off_t)offset) == (ssize_t)size)
		return buffer;
	return object->image.data + offset;
}
