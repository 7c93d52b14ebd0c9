#include "dwarf/unit/die.h"

#include "dwarf/unit/codes.h"
#include "support/array.h"

/* By DW_AT_ code. */
static const uint8_t standard_fields[] = {
	[0x02] = D2C_FIELD_LOCATION,
	[0x03] = D2C_FIELD_NAME,
	[0x09] = D2C_FIELD_ORDERING,
	[0x0b] = D2C_FIELD_BYTE_SIZE,
	[0x0c] = D2C_FIELD_BIT_OFFSET,
	[0x0d] = D2C_FIELD_BIT_SIZE,
	[0x11] = D2C_FIELD_LOW_PC,
	[0x13] = D2C_FIELD_LANGUAGE,
	[0x18] = D2C_FIELD_IMPORT,
	[0x1b] = D2C_FIELD_COMP_DIR,
	[0x1c] = D2C_FIELD_CONST_VALUE,
	[0x20] = D2C_FIELD_INLINE,
	[0x22] = D2C_FIELD_LOWER_BOUND,
	[0x25] = D2C_FIELD_PRODUCER,
	[0x27] = D2C_FIELD_PROTOTYPED,
	[0x2e] = D2C_FIELD_STRIDE, /* in bits */
	[0x2f] = D2C_FIELD_UPPER_BOUND,
	[0x31] = D2C_FIELD_ABSTRACT_ORIGIN,
	[0x34] = D2C_FIELD_ARTIFICIAL,
	[0x36] = D2C_FIELD_CALLING_CONVENTION,
	[0x37] = D2C_FIELD_COUNT,
	[0x38] = D2C_FIELD_MEMBER_LOCATION,
	[0x3c] = D2C_FIELD_DECLARATION,
	[0x3e] = D2C_FIELD_ENCODING,
	[0x3f] = D2C_FIELD_EXTERNAL,
	[0x40] = D2C_FIELD_FRAME_BASE,
	[0x47] = D2C_FIELD_SPECIFICATION,
	[0x49] = D2C_FIELD_TYPE,
	[0x50] = D2C_FIELD_DATA_LOCATION,
	[0x51] = D2C_FIELD_STRIDE, /* in bytes */
	[0x52] = D2C_FIELD_ENTRY_PC,
	[0x55] = D2C_FIELD_RANGES,
	[0x65] = D2C_FIELD_ENDIANITY,
	[0x69] = D2C_FIELD_SIGNATURE,
	[0x6b] = D2C_FIELD_DATA_BIT_OFFSET,
	[0x6e] = D2C_FIELD_LINKAGE_NAME,
	[0x72] = D2C_FIELD_STR_OFFSETS_BASE,
	[0x73] = D2C_FIELD_ADDR_BASE,
	[0x74] = D2C_FIELD_RNGLISTS_BASE,
	[0x76] = D2C_FIELD_DWO_NAME,
	[0x8b] = D2C_FIELD_DEFAULTED,
	[0x8c] = D2C_FIELD_LOCLISTS_BASE,
};

enum d2c_field d2c_field_of_attribute(uint32_t tag, uint64_t attribute)
{
	/* Member functions have these too, where they mean nothing to us. */
	if (tag == DW_TAG_ptr_to_member_type && attribute == DW_AT_containing_type)
		return D2C_FIELD_CONTAINING_TYPE;
	if (tag == DW_TAG_subroutine_type && attribute == DW_AT_reference)
		return D2C_FIELD_REFERENCE;
	if (tag == DW_TAG_subroutine_type && attribute == DW_AT_rvalue_reference)
		return D2C_FIELD_RVALUE_REFERENCE;
	if (attribute < D2C_COUNT_OF(standard_fields))
		return standard_fields[attribute];
	switch (attribute) {
	case DW_AT_MIPS_linkage_name:
		return D2C_FIELD_LINKAGE_NAME;
	case DW_AT_GNU_template_name:
		return D2C_FIELD_TEMPLATE_NAME;
	case DW_AT_GNU_dwo_name:
		return D2C_FIELD_DWO_NAME;
	case DW_AT_GNU_dwo_id:
		return D2C_FIELD_DWO_ID;
	case DW_AT_GNU_addr_base:
		return D2C_FIELD_ADDR_BASE;
	case DW_AT_GNU_ranges_base:
		return D2C_FIELD_GNU_RANGES_BASE;
	case DW_AT_GNU_locviews:
		return D2C_FIELD_VIEWS;
	case DW_AT_GNU_entry_view:
		return D2C_FIELD_ENTRY_VIEW;
	case DW_AT_GNU_annotation:
		return D2C_FIELD_GNU_ANNOTATION;
	case DW_AT_annotation_tag:
		return D2C_FIELD_ANNOTATION_TAG;
	case DW_AT_annotation_value:
		return D2C_FIELD_ANNOTATION_VALUE;
	case DW_AT_annotation:
		return D2C_FIELD_ANNOTATION;
	default:
		return D2C_FIELD_NONE;
	}
}
