/* What a plan says of its DIEs: which are skipped, and which get a fast path. */
#pragma once

#include "dwarf/build/builder.h"
#include "dwarf/decode/gather.h"
#include "dwarf/unit/forms.h"

enum d2c_action {
	D2C_NO_PLAN,
	D2C_BUILD,	    /* read by steps, and hand to the builder */
	D2C_SKIP,	    /* means nothing to us */
	D2C_SKIP_LOCAL,	    /* a variable without an address: skip in a function, else build */
	D2C_SKIP_SITE,	    /* inlined code: skip unless its sites are wanted */
	D2C_BUILD_ITEM,	    /* build if its parent takes it, else skip */
	D2C_BUILD_ARGUMENT, /* build if its class takes template arguments, else skip */
	/* The fast paths. */
	D2C_FAST_ITEM,
	D2C_FAST_TYPE,
	D2C_FAST_DECLARATION,
	D2C_FAST_CONSTANT, /* as D2C_SKIP_LOCAL, but a fast declaration outside functions */
};

enum d2c_name_form {
	D2C_NAME_AT_OFFSET, /* or no name at all */
	D2C_NAME_BY_INDEX,
	D2C_NAME_INLINE, /* it comes first, and the offsets count from its end */
};

/* No fast path reads further than this from its DIE's start. */
#define D2C_FAST_REACH 192

struct d2c_plan {
	/* An item, or the first 16 bytes of a type or of a declaration. */
	struct d2c_gather record;
	uint8_t action;
	uint8_t item_class; /* what this DIE is as an item, or what it takes as children */
	uint8_t node_class;
	uint8_t name_form;
	uint8_t trailing_leb; /* 0, or the d2c_storage of a value that comes last */
	uint8_t size;	      /* of the fixed fields, unless that is beyond a fast path's reach */
	bool is_plain;	      /* an item or a type that needs only the shuffle */
	bool has_children;
	bool is_fixed : 1; /* all its attributes take `size` bytes */
	bool has_indexed_linkage_name : 1;
	bool may_be_destructor : 1;
	bool is_qualified : 1; /* a type whose name, outside C, starts with its scope */
	/* A class, whose DW_AT_calling_convention is gathered as `detail`. */
	bool states_passing : 1;
	bool ignores_block : 1;
	bool is_unpacked : 1; /* its record is filled step by step, not gathered */
	bool is_simple : 1;   /* a type, or a type's item, whose record is complete once gathered */
	/*
	 * A number that we ignore, or the length of a block that we do, is taken to fill one byte.
	 * So this byte must lack these bits.
	 */
	uint8_t leb_at, leb_mask;
	/* Beside the record, a type's size or a declaration's origin: (load & mask) + base. */
	uint8_t extra_at;
	uint32_t extra_mask, extra_base;

	uint16_t step_count, skip_after;
	uint32_t first_step;
	uint32_t tag;
};

_Static_assert(sizeof(struct d2c_plan) == 64, "a plan is one cache line, and found by a shift");

/* In a function, when no sites are wanted. An item is skipped only if its parent was. */
static inline bool d2c_is_skipped_in_code(const struct d2c_plan *plan)
{
	return plan->action != D2C_BUILD && plan->action != D2C_FAST_TYPE &&
	       plan->action != D2C_FAST_DECLARATION &&
	       (plan->action != D2C_FAST_ITEM || plan->item_class != D2C_DIMENSIONS);
}

/* Where an abbreviation puts its fields. */
struct d2c_abbrev_layout {
	uint64_t present; /* a bit for each field; only those have a place */
	struct d2c_field_place {
		uint64_t implicit;
		uint32_t at; /* among the fixed-size bytes */
		struct d2c_form form;
	} places[D2C_FIELD_ANNOTATION + 1];
	uint32_t fixed_size;
	bool is_fixed;	 /* every attribute has a fixed size */
	bool is_regular; /* likewise, but for a name that comes first, and these two: */
	bool has_trailing_leb;
	uint32_t ignored_leb_end; /* such as clang's alignment, which counts as one byte; or 0 */
	bool ignores_block;	  /* that number is a block's length, and no field lies behind it */
	bool string_keys, can_gather;
};

/* The plan has its tag, `has_children` and steps, and is otherwise zeroed. */
void d2c_choose_action(struct d2c_plan *plan, const struct d2c_abbrev_layout *layout);
