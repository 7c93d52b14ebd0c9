/* How each form of attribute is stored, and what class of value it holds. */
#pragma once

#include "dwarf/unit/die.h"
#include "dwarf/unit/file.h"
#include "support/cursor.h"

/* Values up to 16 are that many bytes. */
enum d2c_storage {
	D2C_STORED_ULEB = 17,
	D2C_STORED_SLEB,
	D2C_STORED_TEXT,
	D2C_STORED_BLOCK1,
	D2C_STORED_BLOCK2,
	D2C_STORED_BLOCK4,
	D2C_STORED_BLOCK_ULEB,
	D2C_STORED_INDEX_AND_ADDEND,
	D2C_STORED_INDIRECT,
	D2C_STORED_UNKNOWN,
};

struct d2c_form {
	uint8_t storage; /* enum d2c_storage */
	uint8_t class;	 /* enum d2c_value_class */
};

struct d2c_form d2c_describe_form(uint64_t form, const struct d2c_unit *unit);

static inline bool d2c_form_is_fixed(struct d2c_form form)
{
	return form.storage < D2C_STORED_ULEB;
}

static inline bool d2c_form_is_leb(struct d2c_form form)
{
	return form.storage == D2C_STORED_ULEB || form.storage == D2C_STORED_SLEB;
}

/* A form of no bytes gives `implicit`. False for an unknown form; overruns show in the cursor. */
bool d2c_read_value(struct d2c_cursor *in, struct d2c_form form, uint64_t implicit,
		    const struct d2c_unit *unit, struct d2c_value *value);
