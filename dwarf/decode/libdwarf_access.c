#include "dwarf/decode/libdwarf_access.h"

#include "dwarf/decode/reader.h"

#include <pthread.h>
#include <stdlib.h>

/* Releases since 2021 number themselves 0.x and up, and have another access interface. */
#ifdef DW_LIBDWARF_VERSION_MAJOR
#define HAS_NEW_ACCESS 1
typedef Dwarf_Obj_Access_Interface_a access_interface;
#else
#define HAS_NEW_ACCESS 0
typedef Dwarf_Obj_Access_Interface access_interface;
#endif

struct offered_section {
	const char *name;
	struct d2c_bytes bytes;
};

struct d2c_libdwarf {
	const struct d2c_unit *unit; /* the first that it was opened for */
	struct offered_section
		sections[D2C_DEBUG_SECTION_COUNT + 3]; /* the first is the null one */
	unsigned section_count;
	access_interface interface;
	Dwarf_Debug debug;
};

static const struct offered_section *offered(void *object, Dwarf_Unsigned index)
{
	return &((const struct d2c_libdwarf *)object)->sections[index];
}

static Dwarf_Small offset_size(void *object)
{
	return ((const struct d2c_libdwarf *)object)->unit->offset_size;
}

static Dwarf_Small pointer_size(void *object)
{
	return ((const struct d2c_libdwarf *)object)->unit->address_size;
}

static Dwarf_Unsigned section_count(void *object)
{
	return ((const struct d2c_libdwarf *)object)->section_count;
}

static bool is_big_endian(void *object)
{
	return ((const struct d2c_libdwarf *)object)->unit->source->object->big_endian;
}

/* NOLINTBEGIN(readability-non-const-parameter): libdwarf sets these signatures. */
#if HAS_NEW_ACCESS
static int describe_section(void *object, Dwarf_Unsigned index, Dwarf_Obj_Access_Section_a *section,
			    int *error)
{
	(void)error;
	*section = (Dwarf_Obj_Access_Section_a){ .as_name = offered(object, index)->name,
						 .as_size = offered(object, index)->bytes.size };
	return DW_DLV_OK;
}

static Dwarf_Small byte_order(void *object)
{
	return is_big_endian(object) ? DW_END_big : DW_END_little;
}

/* A package's index has 32-bit offsets into sections that are not offered. They must fit too. */
static Dwarf_Unsigned file_size(void *object)
{
	const struct d2c_source *source = ((const struct d2c_libdwarf *)object)->unit->source;
	Dwarf_Unsigned size = source->sections[D2C_DEBUG_CU_INDEX].size ? UINT32_MAX : 1;

	for (Dwarf_Unsigned i = 0; i < section_count(object); i++)
		size += offered(object, i)->bytes.size;
	return size;
}

typedef Dwarf_Unsigned section_index;
#else
static int describe_section(void *object, Dwarf_Half index, Dwarf_Obj_Access_Section *section,
			    int *error)
{
	(void)error;
	*section = (Dwarf_Obj_Access_Section){ .name = offered(object, index)->name,
					       .size = offered(object, index)->bytes.size };
	return DW_DLV_OK;
}

static Dwarf_Endianness byte_order(void *object)
{
	return is_big_endian(object) ? DW_OBJECT_MSB : DW_OBJECT_LSB;
}

typedef Dwarf_Half section_index;
#endif

static int load_section(void *object, section_index index, Dwarf_Small **data, int *error)
{
	(void)error;
	/* For a section that was not offered it asks for the null one. */
	if (HAS_NEW_ACCESS && !index)
		return DW_DLV_NO_ENTRY;
	*data = (Dwarf_Small *)offered(object, index)->bytes.data;
	return DW_DLV_OK;
}
/* NOLINTEND(readability-non-const-parameter) */

/* Two placements of annotations repeat an attribute, which 0.12 and later refuse by default. */
static void allow_repeated_attributes(void)
{
#if HAS_NEW_ACCESS && (DW_LIBDWARF_VERSION_MAJOR > 0 || DW_LIBDWARF_VERSION_MINOR >= 12)
	dwarf_library_allow_dup_attr(true);
#endif
}

static int start(struct d2c_libdwarf *libdwarf, Dwarf_Error *error)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
#if HAS_NEW_ACCESS
	static const Dwarf_Obj_Access_Methods_a methods = {
		.om_get_section_info = describe_section,
		.om_get_byte_order = byte_order,
		.om_get_length_size = offset_size,
		.om_get_pointer_size = pointer_size,
		.om_get_filesize = file_size,
		.om_get_section_count = section_count,
		.om_load_section = load_section,
	};
#else
	static const Dwarf_Obj_Access_Methods methods = {
		.get_section_info = describe_section,
		.get_byte_order = byte_order,
		.get_length_size = offset_size,
		.get_pointer_size = pointer_size,
		.get_section_count = section_count,
		.load_section = load_section,
	};
#endif
	pthread_once(&once, allow_repeated_attributes);
	libdwarf->interface = (access_interface){ libdwarf, &methods };
	return dwarf_object_init_b(&libdwarf->interface, NULL, NULL, DW_GROUPNUMBER_ANY,
				   &libdwarf->debug, error);
}

static void offer(struct d2c_libdwarf *libdwarf, const char *name, struct d2c_bytes bytes)
{
	if (name && bytes.size)
		libdwarf->sections[libdwarf->section_count++] =
			(struct offered_section){ name, bytes };
}

static void offer_sections(struct d2c_libdwarf *libdwarf)
{
	const struct d2c_unit *unit = libdwarf->unit;
	const struct d2c_source *source = unit->source;
	bool split = source->has_split_names;

	libdwarf->sections[libdwarf->section_count++].name = "";
	if (d2c_unit_is_in_types_section(unit))
		offer(libdwarf, split ? ".debug_types.dwo" : ".debug_types", unit->section_bytes);
	else
		offer(libdwarf, split ? ".debug_info.dwo" : ".debug_info", unit->section_bytes);
	/* It is never asked for a list, but would parse them all; 20210528 crashes on bad ones. */
	for (unsigned i = 0; i < D2C_DEBUG_SECTION_COUNT; i++)
		if (i != D2C_DEBUG_LOCLISTS && i != D2C_DEBUG_RNGLISTS)
			offer(libdwarf, d2c_debug_section_name(i, source), source->sections[i]);
}

bool d2c_libdwarf_open(struct d2c_libdwarf **cache, const struct d2c_unit *unit, Dwarf_Debug *debug,
		       struct d2c_error *err)
{
	struct d2c_libdwarf **slot = &cache[unit->source->role];
	Dwarf_Error error = NULL;
	int result;

	if (!*slot || (*slot)->unit->section != unit->section) {
		d2c_libdwarf_free(*slot);
		*slot = calloc(1, sizeof(**slot));
		if (!*slot)
			return d2c_fail_memory(err);
		(*slot)->unit = unit;
		offer_sections(*slot);
		result = start(*slot, &error);
		if (result != DW_DLV_OK) {
			d2c_fail(err, "libdwarf: %s",
				 error ? dwarf_errmsg(error) : "it finds no DWARF");
			dwarf_dealloc_error(NULL, error);
			free(*slot);
			*slot = NULL;
			return false;
		}
	}
	*debug = (*slot)->debug;
	return true;
}

void d2c_libdwarf_free(struct d2c_libdwarf *libdwarf)
{
	if (!libdwarf)
		return;
#if HAS_NEW_ACCESS
	dwarf_object_finish(libdwarf->debug);
#else
	dwarf_object_finish(libdwarf->debug, NULL);
#endif
	free(libdwarf);
}
