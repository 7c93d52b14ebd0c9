/* A section's final contents: decompressed, relocated, and made only once. */
#include "object/derived.h"
#include "object/relocate.h"
#include "support/os.h"

#include <stdlib.h>
#include <unistd.h>

static bool is_relocated(const struct d2c_object *object, const struct d2c_section *section)
{
	return object->type == ET_REL && object->state->sections[section->index].relocations &&
	       d2c_section_has_contents(section) && d2c_section_is_dwarf(section);
}

bool d2c_object_section_bytes(const struct d2c_object *object, const struct d2c_section *section,
			      struct d2c_bytes *out, struct d2c_error *err)
{
	_Atomic(struct d2c_derived *) *slot = &object->state->sections[section->index].relocated;

	if (!is_relocated(object, section))
		return d2c_section_decompress(object, section, out, err);
	if (!*slot) {
		struct d2c_derived *made = d2c_section_copy(object, section, err);

		if (!made ||
		    !d2c_relocate(object, section, (uint8_t *)made->words, made->size, err)) {
			free(made);
			return false;
		}
		d2c_derived_publish(slot, made);
	}
	*out = d2c_derived_bytes(*slot);
	return true;
}

const uint8_t *d2c_section_read(const struct d2c_object *object, const struct d2c_section *section,
				uint64_t offset, size_t size, uint8_t *buffer)
{
	const struct d2c_section_state *state = &object->state->sections[section->index];
	const struct d2c_derived *loaded =
		state->relocated ? state->relocated : state->decompressed;

	if (loaded)
		return d2c_derived_bytes(loaded).data + offset;
	offset += section->offset;
	if (buffer && object->fd >= 0 &&
	    pread(object->fd, buffer, size, (off_t)offset) == (ssize_t)size)
		return buffer;
	return object->image.data + offset;
}

void d2c_object_release_pages(const struct d2c_object *object, struct d2c_bytes contents)
{
	if (object->fd >= 0 &&
	    (uintptr_t)contents.data - (uintptr_t)object->image.data < object->image.size)
		d2c_os_release_pages(contents.data, contents.size);
}
