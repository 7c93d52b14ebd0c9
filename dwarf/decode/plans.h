/*
 * Each abbreviation is compiled once into a plan: what to do with its DIEs, and where their
 * fields lie.
 *
 * Any DIE can be read by its plan's steps. The common ones also get a fast path, whose fields lie
 * at fixed offsets and are gathered into their record with no test of what is present.
 */
#pragma once

#include "dwarf/decode/fast_paths.h"

/*
 * dwz gives references the fewest bytes, and takes names and types from other units and files.
 * Such a DIE is unpacked: each step is taken in one of these ways, with every check.
 */
enum d2c_unpacking {
	D2C_UNPACK_NOTHING, /* it cannot be */
	D2C_UNPACK_END,
	D2C_UNPACK_CONSTANT,
	D2C_UNPACK_REFERENCE,
	D2C_UNPACK_LEB_REFERENCE,
	D2C_UNPACK_FOREIGN_REFERENCE,
	D2C_UNPACK_STRING,
	D2C_UNPACK_SHARED_STRING,
	D2C_UNPACK_TEXT,
	D2C_UNPACK_IGNORED_LEB,
	D2C_UNPACK_IGNORED_BLOCK,
};

/* The most that unpacking takes of a DIE. */
enum {
	D2C_LONGEST_UNPACKED_LEB = 4,
	D2C_LONGEST_UNPACKED_BLOCK = 16,
	D2C_LONGEST_FAST_NAME = 64,
};

/* Where an unpacked value goes, if not to one of the record's 16 bytes. */
enum {
	D2C_PLACE_OF_EXTRA = 16,
	D2C_NO_PLACE,
};

/* A plan that is unpacked has a second run of steps behind its first, up to D2C_UNPACK_END. */
struct d2c_step {
	uint64_t implicit;
	uint16_t skip_before;
	struct d2c_form form;
	uint8_t field; /* enum d2c_field */
	uint8_t unpacking, place;
};

/* How an entry is passed over in a function's code. Zeroed if it is not. */
struct d2c_skip {
	_Alignas(4) uint8_t size; /* with its code; 0 if it varies */
	int8_t depth_change;
	bool is_skipped;
	bool only_nested; /* directly under the top frame, it is that frame's item or end */
};

struct d2c_plans {
	/* The current unit's. */
	D2C_ARRAY(struct d2c_plan) by_code; /* has at least 256, so any byte is an index */
	D2C_ARRAY(struct d2c_plan) sparse;  /* for codes far past the others */
	struct d2c_map sparse_by_code;
	/* By class and first byte: the whole size of a fast-path item of that class; else 0. */
	uint8_t item_sizes[D2C_ITEM_CLASSES][256];
	/* The same for the plans that are simple, and for simple types. */
	uint8_t simple_item_sizes[D2C_ITEM_CLASSES][256], simple_type_sizes[256];
	/* By first byte: that of a null entry or of a DIE. */
	struct d2c_skip skips[256];
	/* Of the plans with a fast path, and of those among them that are unpacked. */
	size_t fast_count, unpacked_count;
	const uint8_t *compiled_from; /* units may share one table */

	/* Every unit numbers nearly the same abbreviations, so plans are kept by what those say. */
	uint32_t unit_format;
	D2C_ARRAY(uint64_t) known; /* each plan, followed by its abbreviation */
	struct d2c_table known_index;
	D2C_ARRAY(uint64_t) words; /* of the abbreviations being looked up */
	D2C_ARRAY(struct d2c_step) steps;

	/* dwz's units take turns with a few large tables, so those that come again are listed. */
	struct d2c_map tables; /* by address: 1, or 2 more than where its list starts */
	D2C_ARRAY(struct d2c_listed_plan) lists;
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
