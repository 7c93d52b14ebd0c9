/* What an object's notes and sections tell about it. */
#include "object/object.h"
#include "support/array.h"
#include "support/cursor.h"

static void skip_padding(struct d2c_cursor *cursor, const uint8_t *start, uint64_t alignment)
{
	size_t used = (size_t)(cursor->at - start);

	d2c_take(cursor, D2C_MIN(d2c_align_up(used, alignment) - used, d2c_cursor_left(cursor)));
}

bool d2c_next_note(const struct d2c_object *object, struct d2c_bytes *rest, uint64_t alignment,
		   struct d2c_note *note)
{
	struct d2c_cursor cursor = d2c_cursor_at(*rest, 0, object->big_endian);
	const uint8_t *start = cursor.at;
	struct d2c_bytes owner = { .size = d2c_take32(&cursor) };

	alignment = alignment == 8 ? 8 : 4;
	note->value.size = d2c_take32(&cursor);
	note->type = d2c_take32(&cursor);
	owner.data = d2c_take(&cursor, owner.size);
	skip_padding(&cursor, start, alignment);
	note->value.data = d2c_take(&cursor, note->value.size);
	skip_padding(&cursor, start, alignment);
	if (cursor.overrun)
		return false;
	note->owner = d2c_string_at(owner, 0);
	if (!note->owner)
		note->owner = "";
	*rest = (struct d2c_bytes){ cursor.at, d2c_cursor_left(&cursor) };
	return true;
}

/* *budget is how many more bytes may be searched: notes that overlap must not be read forever. */
static bool find_build_id(const struct d2c_object *object, struct d2c_bytes notes,
			  uint64_t alignment, size_t *budget, struct d2c_bytes *id)
{
	struct d2c_note note;

	notes.size = D2C_MIN(notes.size, *budget);
	*budget -= notes.size;
	while (d2c_next_note(object, &notes, alignment, &note)) {
		if (note.type == NT_GNU_BUILD_ID && strcmp(note.owner, ELF_NOTE_GNU) == 0) {
			*id = note.value;
			return true;
		}
	}
	return false;
}

struct d2c_bytes d2c_object_build_id(const struct d2c_object *object)
{
	struct d2c_bytes id = { object->image.data, 0 };
	size_t budget = object->image.size;

	for (uint32_t i = 1; i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];

		if (section->type == SHT_NOTE &&
		    find_build_id(object, d2c_section_stored_bytes(object, section),
				  section->alignment, &budget, &id))
			return id;
	}
	for (uint32_t i = 0; i < object->segment_count; i++) {
		const struct d2c_segment *segment = &object->segments[i];

		if (segment->type == PT_NOTE &&
		    find_build_id(object, d2c_segment_bytes(object, segment), segment->alignment,
				  &budget, &id))
			return id;
	}
	return id;
}

bool d2c_object_has_dwarf(const struct d2c_object *object)
{
	return d2c_object_debug_section(object, ".debug_info", NULL) != NULL;
}

bool d2c_object_is_debug_file(const struct d2c_object *object)
{
	bool has_dwarf = false;

	for (uint32_t i = 1; i < object->section_count; i++) {
		const struct d2c_section *section = &object->sections[i];

		if ((section->flags & SHF_ALLOC) && d2c_section_has_contents(section) &&
		    section->type != SHT_NOTE)
			return false;
		has_dwarf = has_dwarf || d2c_section_is_dwarf(section);
	}
	return has_dwarf;
}

bool d2c_object_is_linux_module(const struct d2c_object *object)
{
	return object->type == ET_REL && d2c_object_section(object, ".gnu.linkonce.this_module");
}

/* Kernels of every architecture keep their start-up code and their tables under these names. */
static bool is_linux_kernel(const struct d2c_object *object)
{
	return d2c_object_section(object, ".init.text") &&
	       (d2c_object_section(object, "__param") || d2c_object_section(object, "__ksymtab") ||
		d2c_object_section(object, "__modver"));
}

bool d2c_object_is_linux(const struct d2c_object *object)
{
	return d2c_object_is_linux_module(object) || is_linux_kernel(object);
}
