/* Finding sections, and loading their contents. */
#include "object/compression.h"
#include "object/fields.h"
#include "object/relocate.h"
#include "object/state.h"
#include "support/array.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* zlib-gnu: "ZLIB", then the size in 8 big-endian bytes. */
enum {
	GNU_MAGIC_SIZE = 4,
	GNU_HEADER_SIZE = 12
};

const struct d2c_section *d2c_object_section(const struct d2c_object *object, const char *name)
{
	for (uint32_t i = 1; i < object->section_count; i++)
		if (strcmp(object->sections[i].name, name) == 0)
			return &object->sections[i];
	return NULL;
}

const struct d2c_section *d2c_object_section_of_type(const struct d2c_object *object, uint32_t type)
{
	for (uint32_t i = 1; i < object->section_count; i++)
		if (object->sections[i].type == type)
			return &object->sections[i];
	return NULL;
}

const struct d2c_section *d2c_object_section_at(const struct d2c_object *object, uint64_t index)
{
	return index && index < object->section_count ? &object->sections[index] : NULL;
}

const struct d2c_section *d2c_object_debug_section(const struct d2c_object *object,
						   const char *name,
						   const struct d2c_section *previous)
{
	for (uint32_t i = previous ? previous->index + 1 : 1; i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];

		if (!d2c_section_has_contents(section) || !section->size)
			continue;
		if (strcmp(section->name, name) == 0 || (d2c_section_is_named(section, ".zdebug") &&
							 strcmp(section->name + 2, name + 1) == 0))
			return section;
	}
	return NULL;
}

struct d2c_bytes d2c_section_stored_bytes(const struct d2c_object *object,
					  const struct d2c_section *section)
{
	if (!d2c_section_has_contents(section))
		return (struct d2c_bytes){ object->image.data, 0 };
	return (struct d2c_bytes){ object->image.data + section->offset, section->size };
}

struct d2c_bytes d2c_segment_bytes(const struct d2c_object *object,
				   const struct d2c_segment *segment)
{
	size_t start = D2C_MIN(segment->offset, object->image.size);

	return (struct d2c_bytes){ object->image.data + start,
				   D2C_MIN(segment->file_size, object->image.size - start) };
}

/* The flag alone does not say: lld leaves an empty, allocated .BTF, which is filled elsewhere. */
bool d2c_section_is_loaded(const struct d2c_object *object, const struct d2c_section *section)
{
	if (!(section->flags & SHF_ALLOC) || !d2c_section_stored_bytes(object, section).size)
		return false;
	for (uint32_t i = 0; i < object->segment_count; i++)
		if (section->offset >= object->segments[i].offset &&
		    section->offset - object->segments[i].offset < object->segments[i].file_size)
			return true;
	return false;
}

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

	return d2c_section_is_named(section, ".zdebug") && stored.size >= GNU_HEADER_SIZE &&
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
	uintptr_t start = (uintptr_t)contents.data, page = (uintptr_t)sysconf(_SC_PAGESIZE);
	size_t before_page = d2c_align_up(start, page) - start;

	if (object->fd >= 0 && start - (uintptr_t)object->image.data < object->image.size &&
	    contents.size > before_page)
		madvise((void *)(contents.data + before_page),
			(contents.size - before_page) / page * page, MADV_DONTNEED);
}

struct compressed {
	enum d2c_codec codec;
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
	out->codec = type == ELFCOMPRESS_ZLIB ? D2C_CODEC_ZLIB : D2C_CODEC_ZSTD;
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
	return *out && d2c_decompress(compressed.codec, compressed.stream, (*out)->words,
				      compressed.size, err);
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
