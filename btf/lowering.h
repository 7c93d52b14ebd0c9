/*
 * What the parts of d2c_btf_lower() share.
 *
 * Each neutral type that is kept becomes one record, and these are numbered beforehand. All other
 * records, such as the tags at a type's uses, are extras: they are numbered after the kept ones.
 *
 * A d2c_btf_lower_KIND() function is given a copy of the neutral record, and rewrites it. It has
 * room at `items` for as many as the neutral record has, and D2C_BTF_SPARE_ITEMS more.
 */
#pragma once

#include "btf/lower.h"
#include "btf/wire.h"
#include "support/map.h"

#define D2C_BTF_SPARE_ITEMS 2

enum d2c_btf_role {
	D2C_BTF_USED = 1 << 0,	  /* by any edge but that from an array to its element */
	D2C_BTF_ELEMENT = 1 << 1, /* of an array */
	D2C_BTF_KEPT = 1 << 2,
	D2C_BTF_REARRANGED = 1 << 3, /* its members are not those of the neutral record, in order */
};

struct d2c_btf_extent {
	d2c_id element;
	uint64_t length;
};

struct d2c_btf_lowering {
	const struct d2c_graph *neutral;
	const struct d2c_btf_options *options;
	struct d2c_graph *lowered;
	struct d2c_graph extras;
	struct d2c_losses *losses;

	/* By neutral id. */
	uint8_t *roles;
	d2c_id *unaliased; /* only for aliases */
	d2c_id *untagged;  /* the lowered type, without the tags in its chain of aliases */
	d2c_id *tagged;	   /* the same with the tags before it; 0 until they are first needed */
	d2c_id *first_tag; /* the first neutral tag in that chain; NULL in a graph without tags */

	/* Of the arrays that are flattened: their extents, and each one's place there, from 1. */
	D2C_ARRAY(struct d2c_btf_extent) extents;
	struct d2c_map extent_numbers;

	uint8_t *name_is_identifier; /* by name id, once known */
	struct d2c_map renamed;	     /* name to identifier */
	struct d2c_map moved; /* a rearranged type and a member's number, to its new number */
	d2c_id index_type;
};

static inline uint64_t d2c_btf_moved_key(d2c_id id, uint32_t member_number)
{
	return (uint64_t)id << 32 | member_number;
}

/* Fills the arrays by neutral id, and numbers the kept records. False without memory. */
bool d2c_btf_plan(struct d2c_btf_lowering *lowering);
void d2c_btf_free_plan(struct d2c_btf_lowering *lowering);
/* A neutral array's element and length, flattened if that is asked for. */
struct d2c_btf_extent d2c_btf_extent(const struct d2c_btf_lowering *lowering, d2c_id id);
d2c_id d2c_btf_add_tags(struct d2c_btf_lowering *lowering, d2c_id id);

/* d2c_graph_unalias() in one step. */
static inline d2c_id d2c_btf_unalias(const struct d2c_btf_lowering *lowering, d2c_id id)
{
	return d2c_is_alias(d2c_graph_type(lowering->neutral, id)->kind) ? lowering->unaliased[id]
									 : id;
}

/* What an edge to a neutral type leads to. */
static inline d2c_id d2c_btf_edge(struct d2c_btf_lowering *lowering, d2c_id id)
{
	if (lowering->first_tag && lowering->first_tag[id])
		return d2c_btf_add_tags(lowering, id);
	return lowering->untagged[id];
}

d2c_name d2c_btf_check_name(struct d2c_btf_lowering *lowering, d2c_name name);

/* The name as an identifier; 0 stays 0. */
static inline d2c_name d2c_btf_name(struct d2c_btf_lowering *lowering, d2c_name name)
{
	return lowering->name_is_identifier[name] ? name : d2c_btf_check_name(lowering, name);
}

/* The same, for a record that must have a name. */
d2c_name d2c_btf_required_name(struct d2c_btf_lowering *lowering, d2c_name name);

/* Reports a loss in a neutral type, or in its item of that name if `item` is not 0. */
void d2c_btf_lose(struct d2c_btf_lowering *lowering, const char *reason, d2c_id id, d2c_name item);
/* As many of a neutral type's items as a record can hold. */
uint32_t d2c_btf_limit_items(struct d2c_btf_lowering *lowering, d2c_id id, uint32_t count);

/* An extra integer of 1, 2, 4, 8 or 16 bytes under its usual name. */
d2c_id d2c_btf_add_integer(struct d2c_btf_lowering *lowering, uint64_t size, bool is_signed);
/* Makes `array` an array of that length of a lowered type. */
void d2c_btf_make_array(struct d2c_btf_lowering *lowering, d2c_id element, uint32_t length,
			struct d2c_type *array, struct d2c_item *items);
/* Whether a neutral type, under no alias, becomes one that a bit-field can have. */
bool d2c_btf_holds_bit_fields(const struct d2c_type *type);
/* The lowered record for a bit-field of such a type, where the struct cannot state its width. */
d2c_id d2c_btf_add_narrow_integer(struct d2c_btf_lowering *lowering, const struct d2c_type *type,
				  uint32_t width);

/* An integer, a float or an opaque type. */
void d2c_btf_lower_base(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			struct d2c_item *items);
void d2c_btf_lower_enum(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			struct d2c_item *items);
void d2c_btf_lower_aggregate(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			     struct d2c_item *items);
