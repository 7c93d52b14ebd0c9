/* A section's final contents: decompressed, joined and relocated as by a linker. */
#include "object/derived.h"
#include "object/relocate.h"

#include <stdlib.h>

enum {
	LARGEST_NEEDLESS_COPY = 4 * 1024 * 1024
};

/* The section, and the parts behind it. NULL on failure. */
static struct d2c_derived *link_parts(const struct d2c_object *object, const struct d2c_part *parts,
				      uint32_t first, struct d2c_error *err)
{
	struct d2c_derived *whole;
	uint32_t last = first;
	uint64_t end = 0;

	while (parts[last].next)
		last = parts[last].next;
	if (!d2c_section_size(object, &object->sections[last], &end, err))
		return NULL;
	end += parts[last].start;
	whole = d2c_derived_new(object, end - parts[first].start, err);
	for (uint32_t i = first; whole && i; i = parts[i].next) {
		const struct d2c_section *section = &object->sections[i];
		uint8_t *contents = (uint8_t *)whole->words + (parts[i].start - parts[first].start);
		size_t size = (i == last ? end : parts[parts[i].next].start) - parts[i].start;

		if (!d2c_section_copy(object, section, contents, size, err) ||
		    !d2c_relocate(object, section, parts, contents, size, err)) {
			free(whole);
			return NULL;
		}
	}
	return whole;
}

static bool relocate_whole(const struct d2c_object *object, const struct d2c_part *parts,
			   uint32_t index, struct d2c_error *err)
{
	struct d2c_section_state *state = &object->state->sections[index];
	/* Such a section is large, and all of a scan's threads may come to want it at once. */
	bool takes_turns = state->relocation_spans;
	struct d2c_derived *made;

	if (takes_turns)
		pthread_mutex_lock(&object->state->relocating);
	made = state->relocated ? NULL : link_parts(object, parts, index, err);
	if (made)
		d2c_derived_publish(&state->relocated, made);
	if (takes_turns)
		pthread_mutex_unlock(&object->state->relocating);
	return state->relocated != NULL;
}

bool d2c_object_section_bytes(const struct d2c_object *object, const struct d2c_section *section,
			      struct d2c_bytes *out, struct d2c_error *err)
{
	struct d2c_section_state *state = &object->state->sections[section->index];
	const struct d2c_part *parts;

	if (object->type != ET_REL || !d2c_section_has_contents(section) ||
	    !(d2c_section_is_dwarf(section) || strcmp(section->name, ".eh_frame") == 0))
		return d2c_section_decompress(object, section, out, err);
	parts = d2c_object_parts(object, err);
	if (!parts)
		return false;
	if (!state->relocations && !parts[section->index].next)
		return d2c_section_decompress(object, section, out, err);
	if (!state->relocated && !relocate_whole(object, parts, section->index, err))
		return false;
	*out = d2c_derived_bytes(state->relocated);
	return true;
}

bool d2c_section_prepare(const struct d2c_object *object, const struct d2c_section *section,
			 unsigned threads, struct d2c_error *err)
{
	const struct d2c_part *parts;

	if (object->type != ET_REL)
		return true;
	parts = d2c_object_parts(object, err);
	if (!parts)
		return false;
	return parts[section->index].next || d2c_section_is_compressed(object, section) ||
	       d2c_index_relocations(object, section, parts, threads, err);
}

bool d2c_section_open(const struct d2c_object *object, const struct d2c_section *section,
		      size_t *size, struct d2c_error *err)
{
	struct d2c_bytes bytes = d2c_section_stored_bytes(object, section);

	if (!object->state->sections[section->index].relocation_spans &&
	    !d2c_object_section_bytes(object, section, &bytes, err))
		return false;
	*size = bytes.size;
	return true;
}

const uint8_t *d2c_section_read(const struct d2c_object *object, const struct d2c_section *section,
				uint64_t offset, size_t size, struct d2c_buffer *room,
				struct d2c_error *err)
{
	const struct d2c_section_state *state = &object->state->sections[section->index];
	const struct d2c_derived *loaded =
		state->relocated ? state->relocated : state->decompressed;
	bool needs_relocation = state->relocation_spans;

	if (loaded)
		return d2c_derived_bytes(loaded).data + offset;
	if (!needs_relocation && (object->fd < 0 || size > LARGEST_NEEDLESS_COPY))
		return object->image.data + section->offset + offset;
	if (!(d2c_buffer_reserve(room, size) || d2c_fail_memory(err)) ||
	    !d2c_object_copy(object, section->offset + offset, size, room->data, err) ||
	    (needs_relocation &&
	     !d2c_relocate_range(object, section, offset, room->data, size, err)))
		return NULL;
	return room->data;
}

void d2c_object_drop_dwarf(struct d2c_object *object)
{
	for (uint32_t i = 0; i < object->section_count; i++) {
		struct d2c_derived *dropped;

		if (!d2c_section_is_dwarf(&object->sections[i]))
			continue;
		dropped = atomic_exchange(&object->state->sections[i].decompressed, NULL);
		object->state->derived_size -= dropped ? dropped->size : 0;
		free(dropped);
	}
}
