#include "dwarf/unit/forms.h"

#include "dwarf/unit/codes.h"

/* Sizes that depend on the unit. */
enum {
	OFFSET_SIZED = D2C_STORED_UNKNOWN + 1,
	ADDRESS_SIZED,
};

/* A zeroed row is an unknown form: no other has no bytes and that class. */
static const struct d2c_form standard_forms[] = {
	[DW_FORM_addr] = { ADDRESS_SIZED, D2C_VALUE_ADDRESS },
	[DW_FORM_addrx] = { D2C_STORED_ULEB, D2C_VALUE_ADDRESS_INDEX },
	[DW_FORM_addrx1] = { 1, D2C_VALUE_ADDRESS_INDEX },
	[DW_FORM_addrx2] = { 2, D2C_VALUE_ADDRESS_INDEX },
	[DW_FORM_addrx3] = { 3, D2C_VALUE_ADDRESS_INDEX },
	[DW_FORM_addrx4] = { 4, D2C_VALUE_ADDRESS_INDEX },
	[DW_FORM_block] = { D2C_STORED_BLOCK_ULEB, D2C_VALUE_BLOCK },
	[DW_FORM_block1] = { D2C_STORED_BLOCK1, D2C_VALUE_BLOCK },
	[DW_FORM_block2] = { D2C_STORED_BLOCK2, D2C_VALUE_BLOCK },
	[DW_FORM_block4] = { D2C_STORED_BLOCK4, D2C_VALUE_BLOCK },
	[DW_FORM_exprloc] = { D2C_STORED_BLOCK_ULEB, D2C_VALUE_BLOCK },
	[DW_FORM_data1] = { 1, D2C_VALUE_UNSIGNED },
	[DW_FORM_data2] = { 2, D2C_VALUE_UNSIGNED },
	[DW_FORM_data4] = { 4, D2C_VALUE_UNSIGNED },
	[DW_FORM_data8] = { 8, D2C_VALUE_UNSIGNED },
	[DW_FORM_data16] = { 16, D2C_VALUE_BLOCK },
	[DW_FORM_udata] = { D2C_STORED_ULEB, D2C_VALUE_UNSIGNED },
	[DW_FORM_sdata] = { D2C_STORED_SLEB, D2C_VALUE_SIGNED },
	[DW_FORM_implicit_const] = { 0, D2C_VALUE_SIGNED },
	[DW_FORM_flag] = { 1, D2C_VALUE_UNSIGNED },
	[DW_FORM_flag_present] = { 0, D2C_VALUE_SIGNED },
	[DW_FORM_string] = { D2C_STORED_TEXT, D2C_VALUE_TEXT },
	[DW_FORM_strp] = { OFFSET_SIZED, D2C_VALUE_STRING_OFFSET },
	[DW_FORM_line_strp] = { OFFSET_SIZED, D2C_VALUE_LINE_STRING_OFFSET },
	[DW_FORM_strp_sup] = { OFFSET_SIZED, D2C_VALUE_SHARED_STRING_OFFSET },
	[DW_FORM_strx] = { D2C_STORED_ULEB, D2C_VALUE_STRING_INDEX },
	[DW_FORM_strx1] = { 1, D2C_VALUE_STRING_INDEX },
	[DW_FORM_strx2] = { 2, D2C_VALUE_STRING_INDEX },
	[DW_FORM_strx3] = { 3, D2C_VALUE_STRING_INDEX },
	[DW_FORM_strx4] = { 4, D2C_VALUE_STRING_INDEX },
	[DW_FORM_ref1] = { 1, D2C_VALUE_UNIT_REFERENCE },
	[DW_FORM_ref2] = { 2, D2C_VALUE_UNIT_REFERENCE },
	[DW_FORM_ref4] = { 4, D2C_VALUE_UNIT_REFERENCE },
	[DW_FORM_ref8] = { 8, D2C_VALUE_UNIT_REFERENCE },
	[DW_FORM_ref_udata] = { D2C_STORED_ULEB, D2C_VALUE_UNIT_REFERENCE },
	[DW_FORM_ref_addr] = { OFFSET_SIZED, D2C_VALUE_SECTION_REFERENCE },
	[DW_FORM_ref_sup4] = { 4, D2C_VALUE_SHARED_REFERENCE },
	[DW_FORM_ref_sup8] = { 8, D2C_VALUE_SHARED_REFERENCE },
	[DW_FORM_ref_sig8] = { 8, D2C_VALUE_SIGNATURE },
	[DW_FORM_sec_offset] = { OFFSET_SIZED, D2C_VALUE_SECTION_OFFSET },
	[DW_FORM_loclistx] = { D2C_STORED_ULEB, D2C_VALUE_LIST_INDEX },
	[DW_FORM_rnglistx] = { D2C_STORED_ULEB, D2C_VALUE_LIST_INDEX },
	[DW_FORM_indirect] = { D2C_STORED_INDIRECT, D2C_VALUE_BLOCK },
};

static struct d2c_form vendor_form(uint64_t form)
{
	switch (form) {
	case DW_FORM_GNU_addr_index:
		return standard_forms[DW_FORM_addrx];
	case DW_FORM_GNU_str_index:
		return standard_forms[DW_FORM_strx];
	case DW_FORM_GNU_strp_alt:
		return standard_forms[DW_FORM_strp_sup];
	case DW_FORM_GNU_ref_alt:
		return (struct d2c_form){ OFFSET_SIZED, D2C_VALUE_SHARED_REFERENCE };
	case DW_FORM_LLVM_addrx_offset:
		return (struct d2c_form){ D2C_STORED_INDEX_AND_ADDEND, D2C_VALUE_ADDRESS_INDEX };
	default:
		return (struct d2c_form){ 0, 0 };
	}
}

struct d2c_form d2c_describe_form(uint64_t form, const struct d2c_unit *unit)
{
	struct d2c_form described =
		form < D2C_COUNT_OF(standard_forms) ? standard_forms[form] : vendor_form(form);

	if (!described.storage && !described.class)
		described.storage = D2C_STORED_UNKNOWN;
	else if (described.storage == ADDRESS_SIZED ||
		 (form == DW_FORM_ref_addr && unit->version == 2))
		described.storage = unit->address_size;
	else if (described.storage == OFFSET_SIZED)
		described.storage = unit->offset_size;
	return described;
}

static void read_block(struct d2c_cursor *in, uint64_t size, struct d2c_value *value)
{
	value->bytes = d2c_take(in, size);
	value->number = value->bytes ? size : 0;
}

bool d2c_read_value(struct d2c_cursor *in, struct d2c_form form, uint64_t implicit,
		    const struct d2c_unit *unit, struct d2c_value *value)
{
	while (form.storage == D2C_STORED_INDIRECT)
		form = d2c_describe_form(d2c_take_uleb128(in), unit);
	value->class = form.class;
	value->addend = 0;
	switch (form.storage) {
	case 0:
		value->number = implicit;
		break;
	case 16:
		read_block(in, 16, value);
		break;
	case D2C_STORED_ULEB:
		value->number = d2c_take_uleb128(in);
		break;
	case D2C_STORED_SLEB:
		value->number = (uint64_t)d2c_take_sleb128(in);
		break;
	case D2C_STORED_TEXT:
		value->bytes = (const uint8_t *)d2c_take_string(in);
		value->number = in->overrun ? 0 : (uint64_t)(in->at - value->bytes - 1);
		break;
	case D2C_STORED_BLOCK1:
		read_block(in, d2c_take8(in), value);
		break;
	case D2C_STORED_BLOCK2:
		read_block(in, d2c_take16(in), value);
		break;
	case D2C_STORED_BLOCK4:
		read_block(in, d2c_take32(in), value);
		break;
	case D2C_STORED_BLOCK_ULEB:
		read_block(in, d2c_take_uleb128(in), value);
		break;
	case D2C_STORED_INDEX_AND_ADDEND:
		value->number = d2c_take_uleb128(in);
		value->addend = d2c_take32(in);
		break;
	case D2C_STORED_UNKNOWN:
		return false;
	default:
		value->number = d2c_take_uint(in, form.storage);
	}
	return true;
}
