/*
 * A debugging information entry, reduced to the attributes that types and definitions need.
 * This is all that a reader hands to the builder.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum d2c_value_class {
	D2C_VALUE_UNSIGNED, /* also flags, and the data forms, which state no sign */
	D2C_VALUE_SIGNED,
	D2C_VALUE_BLOCK, /* `number` bytes at `bytes` */
	D2C_VALUE_TEXT,	 /* `number` bytes at `bytes`, and a NUL */
	D2C_VALUE_STRING_OFFSET,
	D2C_VALUE_STRING_INDEX,
	D2C_VALUE_LINE_STRING_OFFSET,
	D2C_VALUE_SHARED_STRING_OFFSET,
	D2C_VALUE_ADDRESS,
	D2C_VALUE_ADDRESS_INDEX, /* plus `addend` */
	D2C_VALUE_UNIT_REFERENCE,
	D2C_VALUE_SECTION_REFERENCE,
	D2C_VALUE_SHARED_REFERENCE,
	D2C_VALUE_SIGNATURE,
	D2C_VALUE_SECTION_OFFSET,
	D2C_VALUE_LIST_INDEX,
};

struct d2c_value {
	enum d2c_value_class class;
	uint32_t addend;
	uint64_t number;
	const uint8_t *bytes;
};

enum d2c_field {
	D2C_FIELD_NONE,
	D2C_FIELD_NAME,
	D2C_FIELD_LINKAGE_NAME,
	D2C_FIELD_TYPE,
	D2C_FIELD_SIGNATURE,
	D2C_FIELD_SPECIFICATION,
	D2C_FIELD_ABSTRACT_ORIGIN,
	D2C_FIELD_IMPORT,
	D2C_FIELD_BYTE_SIZE,
	D2C_FIELD_ENCODING,
	D2C_FIELD_MEMBER_LOCATION,
	D2C_FIELD_BIT_SIZE,
	D2C_FIELD_BIT_OFFSET,
	D2C_FIELD_DATA_BIT_OFFSET,
	D2C_FIELD_CONST_VALUE,
	D2C_FIELD_COUNT,
	D2C_FIELD_LOWER_BOUND,
	D2C_FIELD_UPPER_BOUND,
	D2C_FIELD_ORDERING,
	D2C_FIELD_STRIDE, /* in bits or in bytes */
	D2C_FIELD_DATA_LOCATION,
	D2C_FIELD_ENDIANITY,
	D2C_FIELD_DECLARATION,
	D2C_FIELD_EXTERNAL,
	D2C_FIELD_ARTIFICIAL,
	D2C_FIELD_PROTOTYPED,
	D2C_FIELD_INLINE,
	D2C_FIELD_DEFAULTED,
	D2C_FIELD_CALLING_CONVENTION,
	D2C_FIELD_LOCATION,
	D2C_FIELD_LOW_PC,
	D2C_FIELD_RANGES,
	D2C_FIELD_TEMPLATE_NAME,
	D2C_FIELD_CONTAINING_TYPE,
	D2C_FIELD_REFERENCE,
	D2C_FIELD_RVALUE_REFERENCE,
	D2C_FIELD_ENTRY_PC,
	D2C_FIELD_ENTRY_VIEW,
	D2C_FIELD_VIEWS,
	D2C_FIELD_FRAME_BASE,
	D2C_FIELD_LANGUAGE,
	D2C_FIELD_PRODUCER,
	D2C_FIELD_COMP_DIR,
	D2C_FIELD_DWO_NAME,
	D2C_FIELD_DWO_ID,
	D2C_FIELD_STR_OFFSETS_BASE,
	D2C_FIELD_ADDR_BASE,
	D2C_FIELD_LOCLISTS_BASE,
	D2C_FIELD_RNGLISTS_BASE,
	D2C_FIELD_GNU_RANGES_BASE,
	/* These may repeat, and are kept in order in `annotations`. */
	D2C_FIELD_GNU_ANNOTATION,
	D2C_FIELD_ANNOTATION_TAG,
	D2C_FIELD_ANNOTATION_VALUE,
	D2C_FIELD_ANNOTATION,
};

#define D2C_FIELD_BIT(field) (UINT64_C(1) << (field))

enum {
	D2C_MAX_ANNOTATION_ATTRIBUTES = 64,
};

struct d2c_die {
	uint32_t offset; /* in its unit */
	uint32_t tag;
	bool has_children;
	uint64_t present; /* a bit for each field that has a value */
	struct d2c_value values[D2C_FIELD_GNU_ANNOTATION];
	uint8_t wide_constant[16]; /* room for a reader that can only copy such a value out */
	uint32_t annotation_count; /* may pass the limit; the values past it are not kept */
	struct {
		enum d2c_field field;
		struct d2c_value value;
	} annotations[D2C_MAX_ANNOTATION_ATTRIBUTES];
};

enum d2c_field d2c_field_of_attribute(uint32_t tag, uint64_t attribute);

static inline void d2c_die_start(struct d2c_die *die, uint32_t offset, uint32_t tag,
				 bool has_children)
{
	die->offset = offset;
	die->tag = tag;
	die->has_children = has_children;
	die->present = 0;
	die->annotation_count = 0;
}

/* Where the reader is to put the field's value. */
static inline struct d2c_value *d2c_die_slot(struct d2c_die *die, enum d2c_field field)
{
	uint32_t position;

	die->present |= D2C_FIELD_BIT(field);
	if (field < D2C_FIELD_GNU_ANNOTATION)
		return &die->values[field];
	position = die->annotation_count++;
	if (position >= D2C_MAX_ANNOTATION_ATTRIBUTES)
		return &die->values[D2C_FIELD_NONE];
	die->annotations[position].field = field;
	return &die->annotations[position].value;
}

static inline bool d2c_die_has(const struct d2c_die *die, enum d2c_field field)
{
	return die->present & D2C_FIELD_BIT(field);
}

static inline bool d2c_die_has_constant(const struct d2c_die *die, enum d2c_field field)
{
	return d2c_die_has(die, field) && die->values[field].class <= D2C_VALUE_SIGNED;
}

/* A constant or a flag; 0 if the field is absent or of another class. */
static inline uint64_t d2c_die_constant(const struct d2c_die *die, enum d2c_field field)
{
	return d2c_die_has_constant(die, field) ? die->values[field].number : 0;
}
