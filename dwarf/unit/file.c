#include "dwarf/unit/file.h"

#include "dwarf/unit/codes.h"
#include "support/cursor.h"
#include "support/threads.h"

#include <stdlib.h>

enum {
	ROLE_BITS = 2,
};

static const struct {
	const char *plain, *split;
} section_names[D2C_DEBUG_SECTION_COUNT] = {
	[D2C_DEBUG_ABBREV] = { ".debug_abbrev", ".debug_abbrev.dwo" },
	[D2C_DEBUG_STR] = { ".debug_str", ".debug_str.dwo" },
	[D2C_DEBUG_STR_OFFSETS] = { ".debug_str_offsets", ".debug_str_offsets.dwo" },
	[D2C_DEBUG_LINE_STR] = { ".debug_line_str", NULL },
	[D2C_DEBUG_ADDR] = { ".debug_addr", NULL },
	[D2C_DEBUG_LOC] = { ".debug_loc", ".debug_loc.dwo" },
	[D2C_DEBUG_LOCLISTS] = { ".debug_loclists", ".debug_loclists.dwo" },
	[D2C_DEBUG_RANGES] = { ".debug_ranges", NULL },
	[D2C_DEBUG_RNGLISTS] = { ".debug_rnglists", ".debug_rnglists.dwo" },
	[D2C_DEBUG_CU_INDEX] = { NULL, ".debug_cu_index" },
	[D2C_DEBUG_TU_INDEX] = { NULL, ".debug_tu_index" },
};

const char *d2c_debug_section_name(enum d2c_debug_section section,
				   const struct d2c_dwarf_file *file)
{
	return file->has_split_names ? section_names[section].split : section_names[section].plain;
}

const char *d2c_unit_section_name(const struct d2c_dwarf_file *file, bool holds_types)
{
	if (holds_types)
		return file->has_split_names ? ".debug_types.dwo" : ".debug_types";
	return file->has_split_names ? ".debug_info.dwo" : ".debug_info";
}

struct load {
	const struct d2c_section *section;
	struct d2c_bytes *destination; /* NULL for a section of units */
	size_t size;		       /* of a section of units */
	bool holds_types;
};

struct loads {
	const struct d2c_object *object;
	D2C_ARRAY(struct load) list;
};

static bool list_sections(struct d2c_dwarf_file *file, struct loads *loads)
{
	for (int holds_types = 0; holds_types <= 1 && !file->is_streamed; holds_types++) {
		const char *name = d2c_unit_section_name(file, holds_types);
		struct load load = { .holds_types = holds_types };

		while ((load.section =
				d2c_object_debug_section(file->object, name, load.section))) {
			if (!D2C_PUSH(&loads->list, load))
				return false;
			/* There the first section of a name brings the others with it. */
			if (file->object->type == ET_REL)
				break;
		}
	}
	for (unsigned i = 0; i < D2C_DEBUG_SECTION_COUNT; i++) {
		const char *name = d2c_debug_section_name(i, file);
		struct load load = { .destination = &file->sections[i] };

		if (file->window && i == file->windowed)
			continue;
		load.section = name ? d2c_object_debug_section(file->object, name, NULL) : NULL;
		if (load.section && !D2C_PUSH(&loads->list, load))
			return false;
	}
	return true;
}

static bool load_section(void *context, unsigned worker, size_t index, struct d2c_error *err)
{
	const struct loads *loads = context;
	struct load *load = &loads->list.at[index];

	(void)worker;
	if (!load->destination)
		return d2c_section_open(loads->object, load->section, &load->size, err);
	return d2c_object_section_bytes(loads->object, load->section, load->destination, err);
}

static void read_header_fields(struct d2c_unit *unit, struct d2c_cursor *in, bool holds_types)
{
	if (unit->version >= 5) {
		unit->type = d2c_take8(in);
		unit->address_size = d2c_take8(in);
		unit->abbrev_start = d2c_take_uint(in, unit->offset_size);
	} else {
		unit->type = holds_types ? DW_UT_type : DW_UT_compile;
		unit->abbrev_start = d2c_take_uint(in, unit->offset_size);
		unit->address_size = d2c_take8(in);
	}
	if (unit->type == DW_UT_split_type)
		unit->type = DW_UT_type;
	if (unit->type != DW_UT_compile && unit->type != DW_UT_partial)
		unit->signature = d2c_take_uint(in, 8);
	if (unit->type == DW_UT_type) {
		uint64_t type_offset = d2c_take_uint(in, unit->offset_size);

		unit->type_offset = (uint32_t)D2C_MIN(type_offset, UINT32_MAX);
	}
}

/* A unit of length zero has a size and no version. */
static bool read_header(struct d2c_unit *unit, struct d2c_bytes header, bool holds_types,
			struct d2c_error *err)
{
	struct d2c_cursor in = d2c_cursor_at(header, 0, unit->big_endian);
	uint64_t length = d2c_take32(&in);
	size_t length_size;
	unsigned version;

	unit->offset_size = length == UINT32_MAX ? 8 : 4;
	if (unit->offset_size == 8)
		length = d2c_take_uint(&in, 8);
	length_size = (size_t)(in.at - header.data);
	if (in.overrun || !d2c_in_bounds(unit->offset + length_size, length, unit->section_size))
		return d2c_fail_in_unit(err, unit, 0, "the unit runs past the end of the section");
	if (length >= D2C_MAX_UNIT_SIZE - length_size)
		return d2c_fail_in_unit(err, unit, 0, "the unit is larger than the limit of 2 GiB");
	unit->size = (uint32_t)(length_size + length);
	if (!length)
		return true;

	version = d2c_take16(&in);
	if (version < 2 || version > 5)
		return d2c_fail_in_unit(err, unit, 0,
					"DWARF version %u is not supported, only 2 to 5", version);
	unit->version = (uint8_t)version;
	read_header_fields(unit, &in, holds_types);
	unit->header_size = (uint32_t)(in.at - header.data);
	if (in.overrun || unit->header_size > unit->size || unit->type_offset >= unit->size)
		return d2c_fail_in_unit(err, unit, 0, "the unit is too short for its header");
	if (unit->type < DW_UT_compile || unit->type > DW_UT_split_compile)
		return d2c_fail_in_unit(err, unit, 0, "unknown unit type %#x", unit->type);
	if (unit->address_size < 1 || unit->address_size > 8)
		return d2c_fail_in_unit(err, unit, 0, "addresses of %u bytes are not supported",
					unit->address_size);
	return true;
}

/* Reads into *unit the header that lies `distance` bytes into `rest`, if there is one. */
static bool has_header_at(const struct d2c_unit *start, struct d2c_bytes rest, size_t distance,
			  bool holds_types, struct d2c_unit *unit, struct d2c_error *err)
{
	*unit = *start;
	unit->offset += distance;
	return read_header(unit, (struct d2c_bytes){ rest.data + distance, rest.size - distance },
			   holds_types, err);
}

/* Up to three of the zeros may belong to its length, so the header has to show where it begins. */
bool d2c_find_unit(const struct d2c_unit *start, bool holds_types, d2c_look_ahead *look_ahead,
		   void *context, struct d2c_unit *unit, struct d2c_error *err)
{
	size_t left = start->section_size - start->offset, zeros = 0;
	struct d2c_bytes rest = { .size = D2C_LONGEST_UNIT_HEADER };
	struct d2c_error ignored;

	for (;; rest.size *= 2) {
		rest.size = D2C_MIN(rest.size, left);
		rest.data = look_ahead(context, start, rest.size, err);
		if (!rest.data)
			return false;
		if (has_header_at(start, rest, 0, holds_types, unit, &ignored) && unit->version)
			return true;
		while (zeros < rest.size && !rest.data[zeros])
			zeros++;
		if (rest.size >= D2C_MIN(zeros + D2C_LONGEST_UNIT_HEADER, left))
			break;
	}
	if (zeros == left) {
		*unit = (struct d2c_unit){ .offset = start->section_size };
		return true;
	}
	for (size_t own = 0; own <= D2C_MIN(zeros, 3); own++)
		if (has_header_at(start, rest, zeros - own, holds_types, unit, &ignored))
			return true;
	return has_header_at(start, rest, zeros - zeros % 4, holds_types, unit, err);
}

static bool add_unit(struct d2c_dwarf_file *file, const struct d2c_unit *unit)
{
	uint32_t *by_signature;

	if (file->units.count >= D2C_MAX_UNITS || !D2C_PUSH(&file->units, *unit))
		return false;
	if (unit->type != DW_UT_type)
		return true;
	by_signature = d2c_map_slot(&file->type_units, unit->signature);
	if (by_signature && !*by_signature)
		*by_signature = (uint32_t)file->units.count;
	return by_signature != NULL;
}

/* In place, the headers would map most of a large section, a few pages at a time. */
static const uint8_t *look_at_section(void *room, const struct d2c_unit *start, size_t size,
				      struct d2c_error *err)
{
	return d2c_section_read(start->file->object, start->section, start->offset, size, room,
				err);
}

static bool list_units(struct d2c_dwarf_file *file, const struct load *load, struct d2c_error *err)
{
	struct d2c_unit next = { .file = file,
				 .section = load->section,
				 .section_size = load->size,
				 .big_endian = file->object->big_endian };
	struct d2c_buffer room = { 0 };
	bool ok = true;

	while (ok && next.offset < load->size) {
		struct d2c_unit unit = { 0 };

		ok = d2c_find_unit(&next, load->holds_types, look_at_section, &room, &unit, err) &&
		     (!unit.version || add_unit(file, &unit) || d2c_fail_memory(err));
		next.offset = unit.offset + unit.size;
	}
	d2c_buffer_free(&room);
	return ok;
}

static int compare_loads(const void *left, const void *right)
{
	uint32_t a = ((const struct load *)left)->section->index;
	uint32_t b = ((const struct load *)right)->section->index;

	return (a > b) - (a < b);
}

/*
 * An object may have both kinds of section, under -gsplit-dwarf=single. One of clang's modules
 * stands for a split file but has plain sections, and a split file may be named as the main one.
 */
static bool has_split_names(const struct d2c_object *object, enum d2c_dwarf_role role)
{
	if (!d2c_object_debug_section(object, ".debug_info", NULL))
		return role != D2C_DWARF_SHARED;
	return role == D2C_DWARF_SPLIT && d2c_object_debug_section(object, ".debug_info.dwo", NULL);
}

bool d2c_dwarf_file_open(struct d2c_dwarf_file *file, struct d2c_object *object,
			 enum d2c_dwarf_role role, unsigned threads, struct d2c_error *err)
{
	struct loads loads = { .object = object };
	bool ok;

	file->object = object;
	file->role = role;
	file->has_lto_dwarf = d2c_object_section(object, ".gnu.debuglto_.debug_info");
	file->info = d2c_object_debug_section(object, ".debug_info", NULL);
	file->has_split_names = has_split_names(object, role);
	ok = list_sections(file, &loads) || d2c_fail_memory(err);
	for (size_t i = 0; ok && i < loads.list.count; i++)
		ok = loads.list.at[i].destination ||
		     d2c_section_prepare(object, loads.list.at[i].section, threads, err);
	ok = ok && d2c_run_jobs(threads, loads.list.count, load_section, &loads, err);
	if (ok && loads.list.count)
		qsort(loads.list.at, loads.list.count, sizeof(*loads.list.at), compare_loads);
	for (size_t i = 0; ok && i < loads.list.count; i++)
		ok = loads.list.at[i].destination || list_units(file, &loads.list.at[i], err);
	free(loads.list.at);
	return ok;
}

void d2c_dwarf_file_close(struct d2c_dwarf_file *file)
{
	free(file->units.at);
	d2c_map_free(&file->type_units);
	d2c_map_free(&file->split_units);
	if (file->role != D2C_DWARF_MAIN)
		d2c_object_close(file->object);
	*file = (struct d2c_dwarf_file){ 0 };
}

struct d2c_unit *d2c_unit_at(const struct d2c_dwarf_file *file, const struct d2c_section *section,
			     uint64_t offset)
{
	size_t low = 0, high = section ? file->units.count : 0;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		struct d2c_unit *unit = &file->units.at[middle];

		if (unit->section != section ? unit->section->index > section->index
					     : unit->offset > offset)
			high = middle;
		else if (unit->section != section || offset - unit->offset >= unit->size)
			low = middle + 1;
		else
			return unit;
	}
	return NULL;
}

struct d2c_unit *d2c_unit_by_signature(const struct d2c_dwarf_file *file, const struct d2c_map *map,
				       uint64_t signature)
{
	uint32_t position = d2c_map_get(map, signature);

	return position ? &file->units.at[position - 1] : NULL;
}

bool d2c_unit_is_in_types_section(const struct d2c_unit *unit)
{
	return unit->type == DW_UT_type && unit->version < 5;
}

uint32_t d2c_unit_number(const struct d2c_unit *unit)
{
	return (uint32_t)(unit - unit->file->units.at) << ROLE_BITS | unit->file->role;
}

const uint8_t *d2c_unit_bytes(const struct d2c_unit *unit, struct d2c_buffer *room,
			      struct d2c_error *err)
{
	if (unit->streamed_bytes)
		return unit->streamed_bytes;
	return d2c_section_read(unit->file->object, unit->section, unit->offset, unit->size, room,
				err);
}
