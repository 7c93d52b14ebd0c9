/*
 * Bytes that are made from an image on first use, such as a decompressed section.
 *
 * - Whoever makes them first publishes them, and they last until the object drops them.
 * - All of them together stay within the object's expansion limit.
 */
#pragma once

#include "object/object.h"
#include "object/state.h"

struct d2c_derived {
	size_t size;
	uint64_t words[];
};

static inline struct d2c_bytes d2c_derived_bytes(const struct d2c_derived *derived)
{
	return (struct d2c_bytes){ (const uint8_t *)derived->words, derived->size };
}

/*
 * Counts work of `size` bytes against the object's expansion limit. Sections may overlap, so a
 * small file could otherwise ask for the same work any number of times.
 */
bool d2c_object_charge(const struct d2c_object *object, uint64_t size, struct d2c_error *err);
/* Uninitialised, and charged to the object. NULL on failure. */
struct d2c_derived *d2c_derived_new(const struct d2c_object *object, uint64_t size,
				    struct d2c_error *err);
/* Takes `made`, and returns what the slot holds afterwards. */
const struct d2c_derived *d2c_derived_publish(_Atomic(struct d2c_derived *) *slot,
					      struct d2c_derived *made);

/* Copies part of the image. From a file it reads, which costs less than faulting pages in. */
bool d2c_object_copy(const struct d2c_object *object, uint64_t offset, size_t size, void *to,
		     struct d2c_error *err);
bool d2c_section_is_compressed(const struct d2c_object *object, const struct d2c_section *section);
/* The size of a section that has contents, once decompressed. */
bool d2c_section_size(const struct d2c_object *object, const struct d2c_section *section,
		      uint64_t *size, struct d2c_error *err);
/* Decompresses it into `to`, which is of that size. */
bool d2c_section_copy(const struct d2c_object *object, const struct d2c_section *section, void *to,
		      size_t size, struct d2c_error *err);
/* The contents, decompressed but never relocated. Empty for SHT_NOBITS. */
bool d2c_section_decompress(const struct d2c_object *object, const struct d2c_section *section,
			    struct d2c_bytes *out, struct d2c_error *err);
