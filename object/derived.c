#include "object/derived.h"

#include "object/compression.h"
#include "object/fields.h"
#include "support/array.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* zlib-gnu: "ZLIB", then the size in 8 big-endian bytes. */
enum {
	GNU_MAGIC_SIZE = 4,
	GNU_HEADER_SIZE = 12
};

bool d2c_object_charge(const struct d2c_object *object, uint64_t size, struct d2c_error *err)
{
	return d2c_check_expansion(object->image.size, size, err) &&
	       d2c_check_expansion(object->image.size, object->state->derived_size += size, err);
}

struct d2c_derived *d2c_derived_new(const struct d2c_object *object, uint64_t size,
				    struct d2c_error *err)
{
	struct d2c_derived *derived;

	if (!d2c_object_charge(object, size, err))
		return NULL;
	derived = size < SIZE_MAX / 2 ? malloc(sizeof(*derived) + size) : NULL;
	if (!derived) {
		d2c_fail_memory(err);
		return NULL;
	}
	derived->size = size;
	return derived;
}

const struct d2c_derived *d2c_derived_publish(_Atomic(struct d2c_derived *) *slot,
					      struct d2c_derived *made)
{
	struct d2c_derived *earlier = NULL;

	if (atomic_compare_exchange_strong(slot, &earlier, made))
		return made;
	free(made);
	return earlier;
}

bool d2c_object_copy(const struct d2c_object *object, uint64_t offset, size_t size, void *to,
		     struct d2c_error *err)
{
	if (object->fd < 0) {
		memcpy(to, object->image.data + offset, size);
		return true;
	}
	for (size_t done = 0; done < size;) {
		ssize_t got =
			pread(object->fd, (char *)to + done, size - done, (off_t)(offset + done));

		if (got > 0)
			done += (size_t)got;
		else if (got == 0)
			return d2c_fail(err, "the file shrank while it was being read");
		else if (errno != EINTR)
			return d2c_fail_errno(err, "cannot read");
	}
	return true;
}

static bool is_gnu_compressed(const struct d2c_object *object, const struct d2c_section *section)
{
	struct d2c_bytes stored = d2c_section_stored_bytes(object, section);

	return d2c_section_has_prefix(section, ".zdebug") && stored.size >= GNU_HEADER_SIZE &&
	       memcmp(stored.data, "ZLIB", GNU_MAGIC_SIZE) == 0;
}

bool d2c_section_is_compressed(const struct d2c_object *object, const struct d2c_section *section)
{
	return (section->flags & SHF_COMPRESSED) || is_gnu_compressed(object, section);
}

static bool read_compression_header(const struct d2c_object *object,
				    const struct d2c_section *section, struct d2c_compressed *out,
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
	out->is_mapped = object->fd >= 0;
	out->stream = (struct d2c_bytes){ stored.data + header_size, stored.size - header_size };
	return d2c_check_expansion(out->stream.size, out->size, err);
}

bool d2c_section_has_stream(const struct d2c_object *object, const struct d2c_section *section,
			    struct d2c_compressed *out)
{
	struct d2c_error ignored;

	return d2c_section_is_compressed(object, section) &&
	       read_compression_header(object, section, out, &ignored);
}

bool d2c_section_size(const struct d2c_object *object, const struct d2c_section *section,
		      uint64_t *size, struct d2c_error *err)
{
	struct d2c_compressed compressed = { .size = section->size };

	if (d2c_section_is_compressed(object, section) &&
	    !read_compression_header(object, section, &compressed, err))
		return d2c_fail_within(err, "%s", section->name);
	*size = compressed.size;
	return true;
}

static bool copy_out(const struct d2c_object *object, const struct d2c_section *section, void *to,
		     size_t size, struct d2c_error *err)
{
	struct d2c_compressed compressed;

	if (!d2c_section_is_compressed(object, section))
		return d2c_object_copy(object, section->offset, D2C_MIN(size, section->size), to,
				       err);
	if (!read_compression_header(object, section, &compressed, err))
		return false;
	compressed.size = size;
	return d2c_decompress(&compressed, to, err);
}

bool d2c_section_copy(const struct d2c_object *object, const struct d2c_section *section, void *to,
		      size_t size, struct d2c_error *err)
{
	return copy_out(object, section, to, size, err) ||
	       d2c_fail_within(err, "%s", section->name);
}

bool d2c_section_decompress(const struct d2c_object *object, const struct d2c_section *section,
			    struct d2c_bytes *out, struct d2c_error *err)
{
	_Atomic(struct d2c_derived *) *slot = &object->state->sections[section->index].decompressed;

	if (!d2c_section_has_contents(section) || !d2c_section_is_compressed(object, section)) {
		*out = d2c_section_stored_bytes(object, section);
		return true;
	}
	if (!*slot) {
		struct d2c_derived *made;
		uint64_t size = 0;

		if (!d2c_section_size(object, section, &size, err))
			return false;
		made = d2c_derived_new(object, size, err);
		if (!made)
			return d2c_fail_within(err, "%s", section->name);
		if (!d2c_section_copy(object, section, made->words, size, err)) {
			free(made);
			return false;
		}
		d2c_derived_publish(slot, made);
	}
	*out = d2c_derived_bytes(*slot);
	return true;
}
