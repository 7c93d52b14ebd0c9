#include "abi/image.h"

#include "support/cursor.h"

const struct d2c_segment *d2c_segment_of_type(const struct d2c_object *object, uint32_t type)
{
	for (uint32_t i = 0; i < object->segment_count; i++)
		if (object->segments[i].type == type)
			return &object->segments[i];
	return NULL;
}

const struct d2c_segment *d2c_segment_at(const struct d2c_object *object, uint64_t address,
					 uint64_t size)
{
	for (uint32_t i = 0; i < object->segment_count; i++) {
		const struct d2c_segment *segment = &object->segments[i];

		if (segment->type == PT_LOAD && address >= segment->address &&
		    d2c_in_bounds(address - segment->address, size, segment->memory_size))
			return segment;
	}
	return NULL;
}

const char *d2c_permissions_text(uint32_t segment_flags)
{
	static const char *const texts[] = {
		"---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"
	};

	return texts[segment_flags & (PF_R | PF_W | PF_X)];
}

struct d2c_bytes d2c_image_bytes(const struct d2c_object *object, uint64_t address)
{
	const struct d2c_segment *segment = d2c_segment_at(object, address, 1);
	struct d2c_bytes stored = { 0 };

	if (segment)
		stored = d2c_segment_bytes(object, segment);
	if (!segment || address - segment->address >= stored.size)
		return (struct d2c_bytes){ 0 };
	return (struct d2c_bytes){ stored.data + (address - segment->address),
				   stored.size - (address - segment->address) };
}

bool d2c_image_word(const struct d2c_object *object, uint64_t address, uint32_t *word)
{
	uint8_t loaded[sizeof(*word)] = { 0 };
	const struct d2c_segment *segment = d2c_segment_at(object, address, sizeof(loaded));

	if (!segment)
		return false;

	struct d2c_bytes stored = d2c_segment_bytes(object, segment);
	uint64_t offset = address - segment->address;

	for (size_t i = 0; i < sizeof(loaded) && offset + i < segment->file_size; i++) {
		if (offset + i >= stored.size)
			return false;
		loaded[i] = stored.data[offset + i];
	}
	*word = d2c_load32(loaded, object->big_endian);
	return true;
}

bool d2c_dynamic_entry(const struct d2c_object *object, uint64_t tag, size_t *index, uint32_t *word)
{
	const struct d2c_segment *dynamic = d2c_segment_of_type(object, PT_DYNAMIC);
	size_t size = d2c_object_word_size(object);

	if (!dynamic)
		return false;

	struct d2c_cursor in = d2c_cursor_at(d2c_segment_bytes(object, dynamic), *index * 2 * size,
					     object->big_endian);

	for (;; ++*index) {
		uint64_t found = d2c_take_uint(&in, size), value = d2c_take_uint(&in, size);

		if (in.overrun || found == DT_NULL)
			return false;
		if (found == tag) {
			*word = (uint32_t)value;
			return true;
		}
	}
}

bool d2c_dynamic_word(const struct d2c_object *object, uint64_t tag, uint32_t *word)
{
	size_t index = 0;

	return d2c_dynamic_entry(object, tag, &index, word);
}

bool d2c_is_library(const struct d2c_object *object)
{
	uint32_t flags = 0;

	d2c_dynamic_word(object, DT_FLAGS_1, &flags);
	return object->type == ET_DYN && !(flags & DF_1_PIE) &&
	       !d2c_segment_of_type(object, PT_INTERP);
}
