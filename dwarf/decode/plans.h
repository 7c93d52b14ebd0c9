/*
 * Each abbreviation is compiled once into a plan: what to do with its DIEs, and where their
 * fields lie.
 *
 * Any DIE can be read by its plan's steps. The common ones also get a short cut, whose fields lie
 * at fixed offsets and are gathered into their record with no test of what is present.
 */
#pragma once

#include "dwarf/build/builder.h"
#include "dwarf/decode/gather.h"
#include "dwarf/unit/forms.h"

enum d2c_action {
	D2C_NO_PLAN,
	D2C_BUILD,	/* read by steps, and hand to the builder */
	D2C_SKIP,	/* means nothing to us */
	D2C_SKIP_LOCAL, /* a variable without an address: skip in a function, else build */
	D2C_BUILD_ITEM, /* build if its parent takes it, else skip */
	/* The short cuts. */
	D2C_QUICK_ITEM,
	D2C_QUICK_TYPE,
	D2C_QUICK_DECLARATION,
	D2C_QUICK_CONSTANT, /* as D2C_SKIP_LOCAL, but a quick declaration outside functions */
};

enum d2c_name_form {
	D2C_NAME_AT_OFFSET, /* or no name at all */
	D2C_NAME_BY_INDEX,
	D2C_NAME_INLINE, /* it comes first, and the offsets count from its end */
};

/* No short cut reads further than this from its DIE's start. */
#define D2C_QUICK_REACH 192

struct d2c_step {
	uint64_t implicit;
	uint32_t skip_before;
	struct d2c_form form;
	uint8_t field; /* enum d2c_field */
};

struct d2c_plan {
	/* An item, or the first 16 bytes of a type or of a declaration. */
	struct d2c_gather record;
	uint8_t action;
	uint8_t item_class; /* what this DIE is as an item, or what it takes as children */
	uint8_t node_class;
	uint8_t name_form;
	uint8_t trailing_leb; /* 0, or the d2c_storage of a value that comes last */
	uint8_t size;	      /* of the fixed fields, unless that is beyond a short cut's reach */
	bool is_fixed;	      /* all its attributes take `size` bytes */
	bool is_plain;	      /* an item that is gathered whole */
	bool has_children;
	/* A number that we ignore is taken to fill one byte, so this byte must lack these bits. */
	uint8_t leb_at, leb_mask;
	/* A type's size is (load & mask) + base. */
	uint8_t size_at;
	uint32_t size_mask, size_base;

	uint16_t step_count, skip_after;
	uint32_t first_step;
	uint32_t tag;
};

_Static_assert(sizeof(struct d2c_plan) == 64, "a plan is one cache line, and found by a shift");

struct d2c_plans {
	/* The current unit's. */
	D2C_ARRAY(struct d2c_plan) by_code; /* has at least 256, so any byte is an index */
	D2C_ARRAY(struct d2c_plan) sparse;  /* for codes far past the others */
	struct d2c_map sparse_by_code;
	/* By class and first byte: the whole size of a short-cut item of that class; else 0. */
	uint8_t item_sizes[D2C_ITEM_CLASSES][256];
	const uint8_t *compiled_from; /* units may share one table */

	/* Every unit numbers nearly the same abbreviations, so plans are kept by what those say. */
	uint32_t dialect;
	D2C_ARRAY(uint64_t) known; /* each plan, followed by its abbreviation */
	struct d2c_table known_index;
	D2C_ARRAY(uint64_t) words; /* of the abbreviations being looked up */
	D2C_ARRAY(struct d2c_step) steps;
};

/* A zeroed struct is empty. `string_keys` says whether string offsets may serve as keys. */
bool d2c_plans_compile(struct d2c_plans *plans, const struct d2c_unit *unit, bool string_keys,
		       struct d2c_error *err);
/* Call before the abbreviations' memory is released, since its address may come again. */
void d2c_plans_forget(struct d2c_plans *plans);
void d2c_plans_free(struct d2c_plans *plans);

/* NULL for a code that has none. */
static inline const struct d2c_plan *d2c_plan_for(const struct d2c_plans *plans, uint64_t code)
{
	uint32_t position;

	if (code < plans->by_code.count && plans->by_code.at[code].action)
		return &plans->by_code.at[code];
	position = d2c_map_get(&plans->sparse_by_code, code);
	return position ? &plans->sparse.at[position - 1] : NULL;
}
