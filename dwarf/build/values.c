#include "dwarf/build/values.h"

#include "support/hash.h"

#include <inttypes.h>

bool d2c_table_entry(const struct d2c_unit *unit, struct d2c_bytes section, uint64_t base,
		     uint64_t index, size_t size, uint64_t *entry)
{
	if (index > UINT32_MAX || !d2c_in_bounds(base, (index + 1) * size, section.size))
		return false;
	*entry = d2c_load(section.data + base + index * size, size, unit->big_endian);
	return true;
}

/* UINT64_MAX unless the value is a place in the unit's own .debug_str. */
static uint64_t string_offset(const struct d2c_tree *tree, const struct d2c_value *value)
{
	const struct d2c_unit *unit = tree->unit;
	uint64_t offset = UINT64_MAX;

	if (value->class == D2C_VALUE_STRING_OFFSET)
		return value->number;
	if (value->class == D2C_VALUE_STRING_INDEX)
		d2c_table_entry(unit, unit->file->sections[D2C_DEBUG_STR_OFFSETS],
				tree->root.str_offsets_base, value->number, unit->offset_size,
				&offset);
	return offset;
}

static const struct d2c_dwarf_file *shared_file(struct d2c_builder *builder, uint32_t offset)
{
	const struct d2c_dwarf_file *shared = builder->tree->unit->file->shared;

	if (!shared)
		d2c_builder_fail(builder, offset,
				 "the entry refers to a shared debug file, but none is named");
	return shared;
}

const char *d2c_value_text(struct d2c_builder *builder, const struct d2c_die *die,
			   const struct d2c_value *value)
{
	const struct d2c_dwarf_file *file = builder->tree->unit->file;
	const char *text = NULL;

	switch (value->class) {
	case D2C_VALUE_TEXT:
		return (const char *)value->bytes;
	case D2C_VALUE_STRING_OFFSET:
	case D2C_VALUE_STRING_INDEX:
		text = d2c_string_at(file->sections[D2C_DEBUG_STR],
				     string_offset(builder->tree, value));
		break;
	case D2C_VALUE_LINE_STRING_OFFSET:
		text = d2c_string_at(file->sections[D2C_DEBUG_LINE_STR], value->number);
		break;
	case D2C_VALUE_SHARED_STRING_OFFSET:
		file = shared_file(builder, die->offset);
		if (file)
			text = d2c_string_at(file->sections[D2C_DEBUG_STR], value->number);
		break;
	default:
		d2c_builder_fail(builder, die->offset, "an attribute that must be a string is not");
	}
	if (!text)
		d2c_builder_fail(builder, die->offset, "a string lies outside its section");
	return text ? text : "";
}

const char *d2c_die_name(struct d2c_builder *builder, const struct d2c_die *die)
{
	return d2c_die_has(die, D2C_FIELD_NAME)
		       ? d2c_value_text(builder, die, &die->values[D2C_FIELD_NAME])
		       : "";
}

/* 0 if the string's place cannot serve as its key. */
static d2c_key key_by_offset(const struct d2c_builder *builder, const struct d2c_value *value)
{
	const struct d2c_dwarf_file *file = builder->tree->unit->file;
	const struct d2c_keys *keys = builder->keys;
	uint64_t offset = string_offset(builder->tree, value);

	if (value->class == D2C_VALUE_SHARED_STRING_OFFSET && file->shared) {
		file = file->shared;
		offset = value->number;
	}
	if (file->role == D2C_DWARF_MAIN && offset < keys->strings.size)
		return (d2c_key)offset + 1;
	if (file->role == D2C_DWARF_SHARED && offset < keys->shared_strings.size)
		return (d2c_key)offset + d2c_first_shared_key(keys);
	return 0;
}

d2c_key d2c_field_key(struct d2c_builder *builder, const struct d2c_die *die, enum d2c_field field)
{
	const struct d2c_value *value = &die->values[field];
	const char *text;
	d2c_key key;

	if (!d2c_die_has(die, field))
		return 0;
	key = key_by_offset(builder, value);
	if (key)
		return key;
	text = d2c_value_text(builder, die, value);
	return d2c_key_of_text(builder->keys, text, strlen(text));
}

/* A reference from .debug_types, or into the shared file, leads into .debug_info. */
static struct d2c_unit *unit_in_info(const struct d2c_dwarf_file *file, const struct d2c_unit *from,
				     uint64_t offset)
{
	const struct d2c_section *section = from->section;

	if (file != from->file || d2c_unit_is_in_types_section(from))
		section = file->info;
	return d2c_unit_at(file, section, offset);
}

struct d2c_unit *d2c_value_target(struct d2c_builder *builder, uint32_t die_offset,
				  const struct d2c_value *value, uint32_t *offset)
{
	struct d2c_unit *from = builder->tree->unit, *unit = NULL;
	const struct d2c_dwarf_file *file = from->file;
	uint64_t place = value->number;

	switch (value->class) {
	case D2C_VALUE_UNIT_REFERENCE:
		unit = place < from->size ? from : NULL;
		break;
	case D2C_VALUE_SIGNATURE:
		unit = d2c_unit_by_signature(file, &file->type_units, value->number);
		if (!unit)
			d2c_builder_fail(builder, die_offset,
					 "no type unit has the signature %#" PRIx64, value->number);
		place = unit ? unit->type_offset : 0;
		break;
	case D2C_VALUE_SHARED_REFERENCE:
	case D2C_VALUE_SECTION_REFERENCE:
		if (value->class == D2C_VALUE_SHARED_REFERENCE)
			file = shared_file(builder, die_offset);
		else if (file->has_lto_dwarf)
			d2c_builder_fail(
				builder, die_offset,
				"its types are still in gcc's LTO sections; convert the linked "
				"file, or link it with -flinker-output=nolto-rel");
		unit = file ? unit_in_info(file, from, place) : NULL;
		place -= unit ? unit->offset : 0;
		/* A symbol that another object has to define is 0 here. */
		if (unit && place < unit->header_size && file->object->type == ET_REL)
			unit = NULL;
		break;
	default:
		break;
	}
	if (!unit)
		d2c_builder_fail(builder, die_offset, "a reference leads outside the DWARF");
	*offset = (uint32_t)place;
	return unit;
}

/* A unit refers to a few foreign types very often, and finding one takes two searches. */
d2c_handle d2c_follow_reference(struct d2c_builder *builder, uint32_t offset,
				enum d2c_value_class class, uint64_t number)
{
	struct d2c_followed_reference *followed =
		&builder->followed[(d2c_hash_step(0, number) >> 32) % D2C_FOLLOWED_REFERENCES];
	struct d2c_unit *unit;
	uint32_t there;

	if (followed->number == number && followed->tree_serial == builder->tree_serial &&
	    followed->class == class)
		return followed->handle;
	unit = d2c_value_target(builder, offset,
				&(struct d2c_value){ .class = class, .number = number }, &there);
	*followed =
		(struct d2c_followed_reference){ number, builder->tree_serial, class,
						 unit ? d2c_tree_refer(builder->tree, unit, there)
						      : 0 };
	return followed->handle;
}

d2c_handle d2c_field_handle(struct d2c_builder *builder, const struct d2c_die *die,
			    enum d2c_field field)
{
	const struct d2c_value *value = &die->values[field];

	if (!d2c_die_has(die, field))
		return 0;
	if (value->class == D2C_VALUE_UNIT_REFERENCE && value->number < builder->tree->unit->size)
		return (d2c_handle)value->number;
	return d2c_follow_reference(builder, die->offset, value->class, value->number);
}

static bool address_at(const struct d2c_tree *tree, uint64_t index, uint64_t *address)
{
	return d2c_table_entry(tree->unit, tree->root.addresses->sections[D2C_DEBUG_ADDR],
			       tree->root.addr_base, index, tree->unit->address_size, address);
}

uint64_t d2c_indexed_address(struct d2c_builder *builder, const struct d2c_die *die, uint64_t index)
{
	uint64_t address = 0;

	if (!address_at(builder->tree, index, &address))
		d2c_builder_fail(builder, die->offset, "an address lies outside .debug_addr");
	return address;
}

uint64_t d2c_take_indexed_address(const struct d2c_tree *tree, struct d2c_cursor *in)
{
	uint64_t address = D2C_DISCARDED;

	address_at(tree, d2c_take_uleb128(in), &address);
	return address;
}

uint64_t d2c_field_address(struct d2c_builder *builder, const struct d2c_die *die,
			   enum d2c_field field)
{
	const struct d2c_value *value = &die->values[field];

	if (!d2c_die_has(die, field))
		return 0;
	if (value->class == D2C_VALUE_ADDRESS_INDEX)
		return d2c_indexed_address(builder, die, value->number) + value->addend;
	return value->number;
}
