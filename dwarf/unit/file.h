/*
 * One file's DWARF: its sections and the list of its units.
 *
 * - Every unit lies within its section, and has a header that we can read.
 * - While its units are scanned, only its window and their atomic fields and `queued` change.
 */
#pragma once

#include "dwarf/unit/window.h"
#include "support/map.h"

#include <stdatomic.h>

/* A scan has at most one file of each role open for any unit. */
enum d2c_dwarf_role {
	D2C_DWARF_MAIN,
	D2C_DWARF_SHARED, /* what dwz set aside */
	D2C_DWARF_SPLIT,  /* a .dwo or .dwp file, or one of clang's modules */
	D2C_DWARF_ROLES,
};

enum d2c_debug_section {
	D2C_DEBUG_ABBREV,
	D2C_DEBUG_STR,
	D2C_DEBUG_STR_OFFSETS,
	D2C_DEBUG_LINE_STR,
	D2C_DEBUG_ADDR,
	D2C_DEBUG_LOC,
	D2C_DEBUG_LOCLISTS,
	D2C_DEBUG_RANGES,
	D2C_DEBUG_RNGLISTS,
	D2C_DEBUG_CU_INDEX,
	D2C_DEBUG_TU_INDEX,
	D2C_DEBUG_SECTION_COUNT,
};

#define D2C_MAX_UNIT_SIZE (UINT32_C(1) << 31)
#define D2C_LONGEST_UNIT_HEADER 40
#define D2C_MAX_UNITS (UINT32_MAX >> 2)

struct d2c_unit {
	struct d2c_dwarf_file *file;
	const struct d2c_section *section;
	size_t section_size;
	const uint8_t *streamed_bytes; /* from its header on; NULL in a unit that the file lists */
	uint64_t offset;	       /* of the header, in the section */
	uint32_t size, header_size;
	uint8_t version, type, offset_size, address_size;
	bool big_endian;
	uint32_t type_offset; /* in a type unit, where its type lies */
	uint64_t signature;   /* of a type unit's type, or of a split unit */
	/* Where its part of each section starts. Outside a .dwp file only the first is not 0. */
	uint64_t abbrev_start, str_offsets_start, locations_start, ranges_start;
	uint64_t lowest_in_window; /* that was read for a streamed unit */

	struct d2c_tree *_Atomic shared_tree; /* the unit decoded for others that refer to it */
	atomic_bool wanted;		      /* another unit imports it or refers to it */
	bool queued;			      /* between rounds of the scan: it has had its turn */
};

struct d2c_dwarf_file {
	struct d2c_object *object; /* owned, unless this is the main file */
	enum d2c_dwarf_role role;
	bool has_lto_dwarf;   /* gcc keeps DWARF for a later link in sections of its own */
	bool is_streamed;     /* a stream gives its units, so it lists none */
	bool has_split_names; /* its sections end in .dwo */
	struct d2c_bytes sections[D2C_DEBUG_SECTION_COUNT];
	struct d2c_window *window; /* the stream's, in place of one of them; may be NULL */
	enum d2c_debug_section windowed;
	const struct d2c_section *info;	  /* the first .debug_info, or NULL */
	D2C_ARRAY(struct d2c_unit) units; /* by section index, then by offset */
	struct d2c_map type_units;	  /* signature to index + 1 */
	struct d2c_map split_units;	  /* the same, in a package */
	struct d2c_dwarf_file *shared;	  /* borrowed; may be NULL */
};

/* The file is zeroed, unless a stream was opened on it. On failure too, the caller closes it. */
bool d2c_dwarf_file_open(struct d2c_dwarf_file *file, struct d2c_object *object,
			 enum d2c_dwarf_role role, unsigned threads, struct d2c_error *err);
/* Accepts a zeroed file. The units' shared trees must have been freed. */
void d2c_dwarf_file_close(struct d2c_dwarf_file *file);

/* The section's name in such a file; NULL if it has no such section. */
const char *d2c_debug_section_name(enum d2c_debug_section section,
				   const struct d2c_dwarf_file *file);
const char *d2c_unit_section_name(const struct d2c_dwarf_file *file, bool holds_types);

/* Gives the `size` bytes at the unit's offset, until the next call. NULL on failure. */
typedef const uint8_t *d2c_look_ahead(void *context, const struct d2c_unit *start, size_t size,
				      struct d2c_error *err);

/*
 * Finds the unit at `start`, or behind the zeros that a linker has put there for alignment.
 * What has no version is only padding.
 */
bool d2c_find_unit(const struct d2c_unit *start, bool holds_types, d2c_look_ahead *look_ahead,
		   void *context, struct d2c_unit *unit, struct d2c_error *err);
/* The unit that holds that offset of the section, or NULL. */
struct d2c_unit *d2c_unit_at(const struct d2c_dwarf_file *file, const struct d2c_section *section,
			     uint64_t offset);
/* The unit that one of the file's two maps has for that signature, or NULL. */
struct d2c_unit *d2c_unit_by_signature(const struct d2c_dwarf_file *file, const struct d2c_map *map,
				       uint64_t signature);
bool d2c_unit_is_in_types_section(const struct d2c_unit *unit);
/* Unique among the units that any one unit can reach. */
uint32_t d2c_unit_number(const struct d2c_unit *unit);
/* From its header on, and valid until `room` is used again. NULL on failure. */
const uint8_t *d2c_unit_bytes(const struct d2c_unit *unit, struct d2c_buffer *room,
			      struct d2c_error *err);

static inline uint64_t d2c_highest_address(const struct d2c_unit *unit)
{
	return UINT64_MAX >> (64 - 8 * unit->address_size);
}

static inline bool d2c_fail_without_dwarf(struct d2c_error *err)
{
	return d2c_fail_as(err, D2C_ERROR_NO_DWARF, "no DWARF; compile it with -g");
}

/* (err, unit, offset in the unit, format, ...) */
#define d2c_fail_in_unit(err, unit, at, ...) \
	d2c_fail_at(err, (unit)->section->name, (unit)->offset + (at), __VA_ARGS__)
