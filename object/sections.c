/* Finding sections, and the bytes that an image stores for a section or a segment. */
#include "object/object.h"
#include "support/array.h"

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
		if (strcmp(section->name, name) == 0 ||
		    (d2c_section_has_prefix(section, ".zdebug") &&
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
