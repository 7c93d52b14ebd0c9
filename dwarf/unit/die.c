#include "dwarf/unit/die.h"

#include "dwarf/unit/codes.h"
#include "support/array.h"

static const uint8_t standard_fields[] = {
	[DW_AT_name] = D2C_FIELD_NAME,
	[DW_AT_linkage_name] = D2C_FIELD_LINKAGE_NAME,
	[DW_AT_type] = D2C_FIELD_TYPE,
	[DW_AT_signature] = D2C_FIELD_SIGNATURE,
	[DW_AT_specification] = D2C_FIELD_SPECIFICATION,
	[DW_AT_abstract_origin] = D2C_FIELD_ABSTRACT_ORIGIN,
	[DW_AT_import] = D2C_FIELD_IMPORT,
	[DW_AT_byte_size] = D2C_FIELD_BYTE_SIZE,
	[DW_AT_encoding] = D2C_FIELD_ENCODING,
	[DW_AT_data_member_location] = D2C_FIELD_MEMBER_LOCATION,
	[DW_AT_bit_size] = D2C_FIELD_BIT_SIZE,
	[DW_AT_bit_offset] = D2C_FIELD_BIT_OFFSET,
	[DW_AT_data_bit_offset] = D2C_FIELD_DATA_BIT_OFFSET,
	[DW_AT_const_value] = D2C_FIELD_CONST_VALUE,
	[DW_AT_count] = D2C_FIELD_COUNT,
	[DW_AT_lower_bound] = D2C_FIELD_LOWER_BOUND,
	[DW_AT_upper_bound] = D2C_FIELD_UPPER_BOUND,
	[DW_AT_ordering] = D2C_FIELD_ORDERING,
	[DW_AT_bit_stride] = D2C_FIELD_STRIDE,
	[DW_AT_byte_stride] = D2C_FIELD_STRIDE,
	[DW_AT_data_location] = D2C_FIELD_DATA_LOCATION,
	[DW_AT_endianity] = D2C_FIELD_ENDIANITY,
	[DW_AT_declaration] = D2C_FIELD_DECLARATION,
	[DW_AT_external] = D2C_FIELD_EXTERNAL,
	[DW_AT_artificial] = D2C_FIELD_ARTIFICIAL,
	[DW_AT_prototyped] = D2C_FIELD_PROTOTYPED,
	[DW_AT_inline] = D2C_FIELD_INLINE,
	[DW_AT_calling_convention] = D2C_FIELD_CALLING_CONVENTION,
	[DW_AT_location] = D2C_FIELD_LOCATION,
	[DW_AT_low_pc] = D2C_FIELD_LOW_PC,
	[DW_AT_ranges] = D2C_FIELD_RANGES,
	[DW_AT_language] = D2C_FIELD_LANGUAGE,
	[DW_AT_comp_dir] = D2C_FIELD_COMP_DIR,
	[DW_AT_dwo_name] = D2C_FIELD_DWO_NAME,
	[DW_AT_str_offsets_base] = D2C_FIELD_STR_OFFSETS_BASE,
	[DW_AT_addr_base] = D2C_FIELD_ADDR_BASE,
	[DW_AT_loclists_base] = D2C_FIELD_LOCLISTS_BASE,
	[DW_AT_rnglists_base] = D2C_FIELD_RNGLISTS_BASE,
};

enum d2c_field d2c_field_of_attribute(uint64_t attribute)
{
	if (attribute < D2C_COUNT_OF(standard_fields))
		return standard_fields[attribute];
	switch (attribute) {
	case DW_AT_MIPS_linkage_name:
		return D2C_FIELD_LINKAGE_NAME;
	case DW_AT_GNU_dwo_name:
		return D2C_FIELD_DWO_NAME;
	case DW_AT_GNU_dwo_id:
		return D2C_FIELD_DWO_ID;
	case DW_AT_GNU_addr_base:
		return D2C_FIELD_ADDR_BASE;
	case DW_AT_GNU_ranges_base:
		return D2C_FIELD_GNU_RANGES_BASE;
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
