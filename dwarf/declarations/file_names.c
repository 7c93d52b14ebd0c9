#include "dwarf/declarations/file_names.h"

#include "dwarf/declarations/strings.h"
#include "dwarf/unit/forms.h"

#include <stdlib.h>

enum {
	DW_LNCT_path = 1,
	DW_LNCT_directory_index = 2,
};

struct header {
	struct d2c_cursor in;
	const struct d2c_unit *unit;
	struct d2c_unit sizes; /* the table's offsets need not be as large as the unit's */
	uint64_t index_base;
	d2c_file_names directories; /* each as a name */
};

static bool add(const struct header *header, d2c_file_names *list, uint64_t directory,
		const char *name)
{
	bool has_directory =
		list != &header->directories && directory && directory < header->directories.count;

	return D2C_PUSH(
		list, (struct d2c_file_name){
			      has_directory ? header->directories.at[directory].name : "", name });
}

/* Before DWARF 5, the numbers start at 1. */
static bool read_old_list(struct header *header, d2c_file_names *list)
{
	bool ok = add(header, list, 0, "");

	for (const char *name; ok && (name = d2c_take_string(&header->in)) && *name;) {
		uint64_t numbers[3] = { 0 }; /* a file's directory, time and size */

		for (size_t i = 0; list != &header->directories && i < D2C_COUNT_OF(numbers); i++)
			numbers[i] = d2c_take_uleb128(&header->in);
		ok = add(header, list, numbers[0], name);
	}
	return ok;
}

static bool read_list(struct header *header, d2c_file_names *list)
{
	struct d2c_cursor *in = &header->in;
	uint8_t field_count = d2c_take8(in);
	struct d2c_cursor fields = *in;
	uint64_t count;

	for (unsigned i = 0; i < 2U * field_count; i++)
		d2c_take_uleb128(in);
	count = d2c_take_uleb128(in);
	if (count > d2c_cursor_left(in))
		d2c_cursor_exhaust(in);
	while (count-- && !in->overrun) {
		struct d2c_cursor field = fields;
		const char *name = "";
		uint64_t directory = 0;

		for (unsigned i = 0; i < field_count; i++) {
			uint64_t content = d2c_take_uleb128(&field);
			struct d2c_form form =
				d2c_describe_form(d2c_take_uleb128(&field), &header->sizes);
			struct d2c_value value;

			if (!d2c_read_value(in, form, 0, header->unit, &value))
				d2c_cursor_exhaust(in);
			else if (content == DW_LNCT_path)
				name = d2c_text_in_unit(header->unit, header->index_base, &value);
			else if (content == DW_LNCT_directory_index)
				directory = value.number;
		}
		if (!add(header, list, directory, name))
			return false;
	}
	return true;
}

/* Gives the version. */
static unsigned skip_to_directories(struct header *header)
{
	struct d2c_cursor *in = &header->in;
	size_t offset_size = d2c_take32(in) == UINT32_MAX ? 8 : 4;
	unsigned version, opcodes;

	header->sizes.offset_size = (uint8_t)offset_size;
	header->sizes.address_size = header->unit->address_size;
	d2c_take(in, offset_size == 8 ? 8 : 0);
	version = d2c_take16(in);
	/* Two sizes since version 5, the header's length, and what only the program needs. */
	d2c_take(in, (version >= 5 ? 2 : 0) + offset_size + (version >= 4 ? 5 : 4));
	opcodes = d2c_take8(in);
	d2c_take(in, opcodes ? opcodes - 1 : 0);
	return version;
}

bool d2c_read_file_names(const struct d2c_unit *unit, uint64_t offset, uint64_t index_base,
			 d2c_file_names *files, struct d2c_error *err)
{
	const struct d2c_object *object = unit->file->object;
	const struct d2c_section *section = d2c_object_debug_section(
		object, unit->file->has_split_names ? ".debug_line.dwo" : ".debug_line", NULL);
	struct header header = { .unit = unit, .index_base = index_base };
	struct d2c_bytes bytes;
	bool ok;

	files->count = 0;
	if (!section)
		return true;
	if (!d2c_object_section_bytes(object, section, &bytes, err))
		return false;
	header.in = d2c_cursor_at(bytes, offset, unit->big_endian);
	if (skip_to_directories(&header) >= 5)
		ok = read_list(&header, &header.directories) && read_list(&header, files);
	else
		ok = read_old_list(&header, &header.directories) && read_old_list(&header, files);
	free(header.directories.at);
	if (!ok)
		return d2c_fail_memory(err);
	return !header.in.overrun ||
	       d2c_fail_at(err, section->name, offset, "the line table's header is damaged");
}
