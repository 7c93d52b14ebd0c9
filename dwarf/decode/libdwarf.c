/* Hands libdwarf the sections that object/ has decompressed and relocated, and walks its DIEs. */
#include "dwarf/decode/libdwarf.h"

#if D2C_HAVE_LIBDWARF
#include "dwarf/unit/codes.h"
#include "dwarf/unit/forms.h"

#include <pthread.h>
#include <stdlib.h>

#if __has_include(<libdwarf.h>)
#include <libdwarf.h>
#else
#include <libdwarf/libdwarf.h>
#endif

/* Releases since 2021 number themselves 0.x and up, and have another access interface. */
#ifdef DW_LIBDWARF_VERSION_MAJOR
#define HAS_NEW_ACCESS 1
typedef Dwarf_Obj_Access_Interface_a access_interface;
#else
#define HAS_NEW_ACCESS 0
typedef Dwarf_Obj_Access_Interface access_interface;
#endif

struct named_section {
	const char *name;
	struct d2c_bytes bytes;
};

struct d2c_libdwarf {
	const struct d2c_unit *unit; /* the first that it was opened for */
	struct named_section sections[D2C_DEBUG_SECTION_COUNT + 3]; /* the first is the null one */
	unsigned section_count;
	access_interface interface;
	Dwarf_Debug debug;
};

static const struct named_section *section_at(void *object, Dwarf_Unsigned index)
{
	return &((const struct d2c_libdwarf *)object)->sections[index];
}

static const struct d2c_unit *unit_of(void *object)
{
	return ((const struct d2c_libdwarf *)object)->unit;
}

static Dwarf_Small offset_size(void *object)
{
	return unit_of(object)->offset_size;
}

static Dwarf_Small pointer_size(void *object)
{
	return unit_of(object)->address_size;
}

static Dwarf_Unsigned section_count(void *object)
{
	return ((const struct d2c_libdwarf *)object)->section_count;
}

/* NOLINTBEGIN(readability-non-const-parameter): libdwarf sets these signatures. */
#if HAS_NEW_ACCESS
static int describe_section(void *object, Dwarf_Unsigned index, Dwarf_Obj_Access_Section_a *section,
			    int *error)
{
	(void)error;
	*section = (Dwarf_Obj_Access_Section_a){ .as_name = section_at(object, index)->name,
						 .as_size = section_at(object, index)->bytes.size };
	return DW_DLV_OK;
}

static Dwarf_Small byte_order(void *object)
{
	return unit_of(object)->big_endian ? DW_END_big : DW_END_little;
}

/* A package's index has 32-bit offsets into sections that it is not given. They must fit too. */
static Dwarf_Unsigned file_size(void *object)
{
	const struct d2c_dwarf_file *file = unit_of(object)->file;
	Dwarf_Unsigned size = file->sections[D2C_DEBUG_CU_INDEX].size ? UINT32_MAX : 1;

	for (Dwarf_Unsigned i = 0; i < section_count(object); i++)
		size += section_at(object, i)->bytes.size;
	return size;
}

typedef Dwarf_Unsigned section_index;
#else
static int describe_section(void *object, Dwarf_Half index, Dwarf_Obj_Access_Section *section,
			    int *error)
{
	(void)error;
	*section = (Dwarf_Obj_Access_Section){ .name = section_at(object, index)->name,
					       .size = section_at(object, index)->bytes.size };
	return DW_DLV_OK;
}

static Dwarf_Endianness byte_order(void *object)
{
	return unit_of(object)->big_endian ? DW_OBJECT_MSB : DW_OBJECT_LSB;
}

typedef Dwarf_Half section_index;
#endif

static int load_section(void *object, section_index index, Dwarf_Small **data, int *error)
{
	(void)error;
	/* For a section that it was not given, it asks for the null one. */
	if (HAS_NEW_ACCESS && !index)
		return DW_DLV_NO_ENTRY;
	*data = (Dwarf_Small *)section_at(object, index)->bytes.data;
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

static void add_section(struct d2c_libdwarf *libdwarf, const char *name, struct d2c_bytes bytes)
{
	if (name && bytes.size)
		libdwarf->sections[libdwarf->section_count++] =
			(struct named_section){ name, bytes };
}

static void add_sections(struct d2c_libdwarf *libdwarf, struct d2c_bytes units)
{
	const struct d2c_unit *unit = libdwarf->unit;
	const struct d2c_dwarf_file *file = unit->file;

	libdwarf->sections[libdwarf->section_count++].name = "";
	add_section(libdwarf, d2c_unit_section_name(file, d2c_unit_is_in_types_section(unit)),
		    units);
	/* It is never asked for a list, but would parse them all; 20210528 crashes on bad ones. */
	for (unsigned i = 0; i < D2C_DEBUG_SECTION_COUNT; i++)
		if (i != D2C_DEBUG_LOCLISTS && i != D2C_DEBUG_RNGLISTS)
			add_section(libdwarf, d2c_debug_section_name(i, file), file->sections[i]);
}

/* A handle that can read the unit, or NULL. The cache keeps it for that section's next unit. */
static Dwarf_Debug open_handle(struct d2c_libdwarf **cache, const struct d2c_unit *unit,
			       struct d2c_error *err)
{
	struct d2c_libdwarf **slot = &cache[unit->file->role];
	Dwarf_Error error = NULL;
	struct d2c_bytes units;

	if (*slot && (*slot)->unit->section == unit->section)
		return (*slot)->debug;
	if (!d2c_object_section_bytes(unit->file->object, unit->section, &units, err))
		return NULL;
	d2c_libdwarf_free(*slot);
	*slot = calloc(1, sizeof(**slot));
	if (!*slot) {
		d2c_fail_memory(err);
		return NULL;
	}
	(*slot)->unit = unit;
	add_sections(*slot, units);
	if (start(*slot, &error) == DW_DLV_OK)
		return (*slot)->debug;
	d2c_fail(err, "libdwarf: %s", error ? dwarf_errmsg(error) : "it finds no DWARF");
	dwarf_dealloc_error(NULL, error);
	free(*slot);
	*slot = NULL;
	return NULL;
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

struct walk {
	struct d2c_builder *builder;
	struct d2c_die *die;
	Dwarf_Debug debug;
	Dwarf_Error error;
	Dwarf_Bool is_info;
	uint32_t offset; /* of the DIE last reached */
};

/* Whether the call found something. An error stops the builder. */
static bool found(struct walk *walk, int result)
{
	if (result == DW_DLV_ERROR) {
		d2c_builder_fail(walk->builder, walk->offset, "libdwarf: %s",
				 dwarf_errmsg(walk->error));
		dwarf_dealloc_error(walk->debug, walk->error);
	}
	return result == DW_DLV_OK;
}

static int read_block(struct walk *walk, Dwarf_Attribute attribute, Dwarf_Half form,
		      struct d2c_value *value)
{
	Dwarf_Unsigned size = 0;
	Dwarf_Ptr bytes = NULL;
	Dwarf_Block *block;
	int result;

	if (form == DW_FORM_data16) {
		size = sizeof(Dwarf_Form_Data16);
		bytes = walk->die->wide_constant;
		result = dwarf_formdata16(attribute, bytes, &walk->error);
	} else if (form == DW_FORM_exprloc) {
		result = dwarf_formexprloc(attribute, &size, &bytes, &walk->error);
	} else if ((result = dwarf_formblock(attribute, &block, &walk->error)) == DW_DLV_OK) {
		size = block->bl_len;
		bytes = block->bl_data;
		dwarf_dealloc(walk->debug, block, DW_DLA_BLOCK);
	}
	value->number = size;
	value->bytes = bytes;
	return result;
}

/* Indexes and offsets that lead into other sections or files are left for the builder to follow. */
static int read_value(struct walk *walk, Dwarf_Attribute attribute, Dwarf_Half form,
		      struct d2c_value *value)
{
	const struct d2c_unit *unit = walk->builder->tree->unit;
	Dwarf_Error *error = &walk->error;
	Dwarf_Signed signed_number = 1;
	Dwarf_Sig8 signature = { 0 };
	Dwarf_Unsigned number = 0;
	Dwarf_Bool flag = 0;
	char *text = NULL;
	int result;

	*value = (struct d2c_value){ .class = d2c_describe_form(form, unit).class };
	switch (value->class) {
	case D2C_VALUE_BLOCK:
		return read_block(walk, attribute, form, value);
	case D2C_VALUE_UNSIGNED:
	case D2C_VALUE_LIST_INDEX:
		result = form == DW_FORM_flag ? dwarf_formflag(attribute, &flag, error)
					      : dwarf_formudata(attribute, &number, error);
		number |= flag != 0;
		break;
	case D2C_VALUE_SIGNED:
		result = form == DW_FORM_flag_present
				 ? DW_DLV_OK
				 : dwarf_formsdata(attribute, &signed_number, error);
		number = (Dwarf_Unsigned)signed_number;
		break;
	case D2C_VALUE_TEXT:
	case D2C_VALUE_STRING_OFFSET:
	case D2C_VALUE_LINE_STRING_OFFSET:
		result = dwarf_formstring(attribute, &text, error);
		*value = (struct d2c_value){ D2C_VALUE_TEXT, .bytes = (const uint8_t *)text };
		number = text ? strlen(text) : 0;
		break;
	case D2C_VALUE_SIGNATURE:
		result = dwarf_formsig8(attribute, &signature, error);
		number = d2c_load64((const uint8_t *)signature.signature, unit->big_endian);
		break;
	case D2C_VALUE_ADDRESS:
		result = dwarf_formaddr(attribute, &number, error);
		break;
	case D2C_VALUE_ADDRESS_INDEX:
		result = dwarf_get_debug_addr_index(attribute, &number, error);
		break;
	case D2C_VALUE_STRING_INDEX:
		result = dwarf_get_debug_str_index(attribute, &number, error);
		break;
	default:
		result = dwarf_global_formref(attribute, &number, error);
	}
	value->number = number - (value->class == D2C_VALUE_UNIT_REFERENCE ? unit->offset : 0);
	return result;
}

static void read_attribute(struct walk *walk, Dwarf_Attribute attribute)
{
	enum d2c_field field;
	Dwarf_Half code, form;

	if (!found(walk, dwarf_whatattr(attribute, &code, &walk->error)))
		return;
	field = d2c_field_of_attribute(walk->die->tag, code);
	if (field &&
	    !(found(walk, dwarf_whatform(attribute, &form, &walk->error)) &&
	      found(walk, read_value(walk, attribute, form, d2c_die_slot(walk->die, field)))))
		d2c_builder_fail(walk->builder, walk->offset, "libdwarf cannot read attribute %#x",
				 code);
}

static void add_die(struct walk *walk, Dwarf_Die die)
{
	Dwarf_Half tag, has_children = 0;
	Dwarf_Attribute *attributes;
	Dwarf_Signed count;
	Dwarf_Off offset;

	if (!found(walk, dwarf_die_CU_offset(die, &offset, &walk->error)) ||
	    !found(walk, dwarf_tag(die, &tag, &walk->error)))
		return;
	/* libdwarf follows DW_AT_sibling wherever it leads. */
	if (offset <= walk->offset || offset >= walk->builder->tree->unit->size) {
		d2c_builder_fail(walk->builder, walk->offset, "the next entry is out of place");
		return;
	}
	walk->offset = (uint32_t)offset;
	dwarf_die_abbrev_children_flag(die, &has_children);
	d2c_die_start(walk->die, walk->offset, tag, has_children);
	if (found(walk, dwarf_attrlist(die, &attributes, &count, &walk->error))) {
		for (Dwarf_Signed i = 0; i < count; i++) {
			read_attribute(walk, attributes[i]);
			dwarf_dealloc_attribute(attributes[i]);
		}
		dwarf_dealloc(walk->debug, (void *)attributes, DW_DLA_LIST);
	}
	if (!walk->builder->stopped)
		d2c_builder_add(walk->builder, walk->die);
}

/* Takes `root`. The DIEs from it to the current one are kept in a list, not on the C stack. */
static void walk_tree(struct walk *walk, Dwarf_Die root)
{
	D2C_ARRAY(Dwarf_Die) path = { 0 };
	struct d2c_builder *builder = walk->builder;
	Dwarf_Die next = root;

	while (next) {
		Dwarf_Die die = next;

		next = NULL;
		if (!D2C_PUSH(&path, die)) {
			builder->tree->failed = builder->stopped = true;
			dwarf_dealloc_die(die);
		} else {
			add_die(walk, die);
		}
		if (!builder->stopped && walk->die->has_children &&
		    !found(walk, dwarf_child(die, &next, &walk->error)))
			d2c_builder_end_children(builder);
		while (!next && path.count) {
			die = path.at[--path.count];
			if (path.count && !builder->stopped &&
			    !found(walk, dwarf_siblingof_b(walk->debug, die, walk->is_info, &next,
							   &walk->error)))
				d2c_builder_end_children(builder);
			dwarf_dealloc_die(die);
		}
	}
	free((void *)path.at);
}

void d2c_read_with_libdwarf(struct d2c_libdwarf **cache, struct d2c_builder *builder,
			    uint32_t offset)
{
	struct d2c_die die;
	const struct d2c_unit *unit = builder->tree->unit;
	struct walk walk = { .builder = builder, .die = &die };
	Dwarf_Die root;

	walk.debug = open_handle(cache, unit, builder->err);
	if (!walk.debug) {
		builder->failed = builder->stopped = true;
		return;
	}
	walk.is_info = !d2c_unit_is_in_types_section(unit);
	if (found(&walk, dwarf_offdie_b(walk.debug, unit->offset + offset, walk.is_info, &root,
					&walk.error)))
		walk_tree(&walk, root);
}
#else
void d2c_read_with_libdwarf(struct d2c_libdwarf **cache, struct d2c_builder *builder,
			    uint32_t offset)
{
	(void)cache, (void)offset;
	d2c_fail(builder->err, "this build has no libdwarf reader; use --reader native, or rebuild "
			       "with -Dlibdwarf=enabled");
	builder->failed = builder->stopped = true;
}

void d2c_libdwarf_free(struct d2c_libdwarf *libdwarf)
{
	(void)libdwarf;
}
#endif
