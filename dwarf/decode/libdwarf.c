/* The second reader: libdwarf decodes the DIEs, so that it checks the native reader's work. */
#include "dwarf/decode/libdwarf_access.h"
#include "dwarf/decode/reader.h"

#include <stdlib.h>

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

static int read_unsigned(struct walk *walk, Dwarf_Attribute attribute, Dwarf_Half form,
			 struct d2c_value *value)
{
	Dwarf_Unsigned number = 0;
	Dwarf_Bool flag = 0;
	int result;

	if (form == DW_FORM_flag)
		result = dwarf_formflag(attribute, &flag, &walk->error);
	else
		result = dwarf_formudata(attribute, &number, &walk->error);
	value->number = flag ? 1 : number;
	return result;
}

static int read_signed(struct walk *walk, Dwarf_Attribute attribute, Dwarf_Half form,
		       struct d2c_value *value)
{
	Dwarf_Signed number = 1;
	int result = DW_DLV_OK;

	if (form != DW_FORM_flag_present)
		result = dwarf_formsdata(attribute, &number, &walk->error);
	value->number = (uint64_t)number;
	return result;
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

static int read_text(struct walk *walk, Dwarf_Attribute attribute, struct d2c_value *value)
{
	char *text = NULL;
	int result = dwarf_formstring(attribute, &text, &walk->error);

	value->class = D2C_VALUE_TEXT;
	value->bytes = (const uint8_t *)text;
	value->number = text ? strlen(text) : 0;
	return result;
}

static int read_signature(struct walk *walk, Dwarf_Attribute attribute, struct d2c_value *value)
{
	bool big_endian = walk->builder->tree->unit->source->object->big_endian;
	Dwarf_Sig8 signature = { 0 };
	int result = dwarf_formsig8(attribute, &signature, &walk->error);

	value->number = d2c_load64((const uint8_t *)signature.signature, big_endian);
	return result;
}

/* Indexes and offsets that lead into other sections or files are left for the builder to follow. */
static int read_number(struct walk *walk, Dwarf_Attribute attribute, struct d2c_value *value)
{
	Dwarf_Unsigned number = 0;
	int result;

	switch (value->class) {
	case D2C_VALUE_ADDRESS:
		result = dwarf_formaddr(attribute, &number, &walk->error);
		break;
	case D2C_VALUE_ADDRESS_INDEX:
		result = dwarf_get_debug_addr_index(attribute, &number, &walk->error);
		break;
	case D2C_VALUE_STRING_INDEX:
		result = dwarf_get_debug_str_index(attribute, &number, &walk->error);
		break;
	case D2C_VALUE_LIST_INDEX:
		result = dwarf_formudata(attribute, &number, &walk->error);
		break;
	default:
		result = dwarf_global_formref(attribute, &number, &walk->error);
	}
	if (value->class == D2C_VALUE_UNIT_REFERENCE)
		number -= walk->builder->tree->unit->offset;
	value->number = number;
	return result;
}

static int read_value(struct walk *walk, Dwarf_Attribute attribute, Dwarf_Half form,
		      struct d2c_value *value)
{
	*value = (struct d2c_value){
		.class = d2c_describe_form(form, walk->builder->tree->unit).class
	};
	switch (value->class) {
	case D2C_VALUE_UNSIGNED:
		return read_unsigned(walk, attribute, form, value);
	case D2C_VALUE_SIGNED:
		return read_signed(walk, attribute, form, value);
	case D2C_VALUE_BLOCK:
		return read_block(walk, attribute, form, value);
	case D2C_VALUE_TEXT:
	case D2C_VALUE_STRING_OFFSET:
	case D2C_VALUE_LINE_STRING_OFFSET:
		return read_text(walk, attribute, value);
	case D2C_VALUE_SIGNATURE:
		return read_signature(walk, attribute, value);
	default:
		return read_number(walk, attribute, value);
	}
}

static void read_attribute(struct walk *walk, Dwarf_Attribute attribute)
{
	enum d2c_field field;
	Dwarf_Half code, form;

	if (!found(walk, dwarf_whatattr(attribute, &code, &walk->error)))
		return;
	field = d2c_field_of_attribute(code);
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

void d2c_read_with_libdwarf(struct d2c_reader *reader)
{
	struct d2c_builder *builder = &reader->builder;
	const struct d2c_unit *unit = builder->tree->unit;
	struct walk walk = { .builder = builder, .die = &reader->die };
	Dwarf_Die root;

	if (!d2c_libdwarf_open(reader->libdwarf, unit, &walk.debug, builder->err)) {
		builder->failed = builder->stopped = true;
		return;
	}
	walk.is_info = !d2c_unit_is_in_types_section(unit);
	if (found(&walk, dwarf_offdie_b(walk.debug, unit->offset + unit->header_size, walk.is_info,
					&root, &walk.error)))
		walk_tree(&walk, root);
}
