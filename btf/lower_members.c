/* Structs and unions. A member that BTF cannot hold is left out; the others keep their places. */
#include "btf/lowering.h"

#include <stdlib.h>

/* In bits, for an enum that is only declared. */
#define WIDEST_ENUM 64

struct place {
	uint64_t offset;
	uint32_t index;
};

static const struct d2c_type *base_type(const struct d2c_btf_lowering *lowering,
					const struct d2c_item *member)
{
	return d2c_graph_type(lowering->neutral, d2c_btf_unalias(lowering, member->type));
}

static inline bool can_hold(const struct d2c_btf_lowering *lowering, const struct d2c_type *type,
			    const struct d2c_item *member)
{
	uint64_t last = type->kind == D2C_UNION ? 0 : D2C_MIN(type->size * 8, UINT32_MAX);

	return d2c_member_offset(member) <= last && lowering->untagged[member->type] &&
	       (!d2c_member_width(member) || d2c_btf_holds_bit_fields(base_type(lowering, member)));
}

/* C++ lets a bit-field be wider than its type; the rest is padding. */
static uint32_t value_width(const struct d2c_btf_lowering *lowering, const struct d2c_item *member)
{
	uint64_t size = base_type(lowering, member)->size;

	return (uint32_t)D2C_MIN(d2c_member_width(member), size ? size * 8 : WIDEST_ENUM);
}

static bool is_regular(const struct d2c_btf_lowering *lowering, const struct d2c_type *type,
		       const struct d2c_item *members)
{
	uint64_t previous = 0;

	for (uint32_t i = 0; i < type->item_count; i++) {
		if (d2c_member_offset(&members[i]) < previous ||
		    !can_hold(lowering, type, &members[i]))
			return false;
		previous = d2c_member_offset(&members[i]);
	}
	return type->item_count <= D2C_BTF_MAX_VLEN;
}

static int compare_places(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	return a->index < b->index ? -1 : a->index > b->index;
}

/* Lists the members that can be held, in order of offset, and returns their number. */
static uint32_t choose_members(struct d2c_btf_lowering *lowering, d2c_id id,
			       const struct d2c_type *type, struct place *places)
{
	const struct d2c_item *members = d2c_graph_items(lowering->neutral, id);
	uint32_t count = 0;
	bool ordered = true;

	for (uint32_t i = 0; i < type->item_count; i++) {
		struct place place = { d2c_member_offset(&members[i]), i };

		if (!can_hold(lowering, type, &members[i])) {
			d2c_btf_lose(lowering, "members left out", id, members[i].name);
			continue;
		}
		ordered &= !count || places[count - 1].offset <= place.offset;
		places[count++] = place;
	}
	if (!ordered) {
		d2c_btf_lose(lowering, "structs with members sorted by offset", id, 0);
		qsort(places, count, sizeof(*places), compare_places);
	}
	return d2c_btf_limit_items(lowering, id, count);
}

static void rearrange(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
		      struct d2c_item *items)
{
	const struct d2c_item *members = d2c_graph_items(lowering->neutral, id);
	struct place *places = malloc(type->item_count * sizeof(*places));
	bool ok = places;

	lowering->roles[id] |= D2C_BTF_REARRANGED;
	type->item_count = places ? choose_members(lowering, id, type, places) : 0;
	for (uint32_t i = 0; i < type->item_count; i++) {
		items[i] = members[places[i].index];
		ok &= d2c_map_set(&lowering->moved, d2c_btf_moved_key(id, places[i].index + 1),
				  i + 1);
	}
	lowering->extras.failed |= !ok;
	free(places);
}

/* The older way to state a bit-field, which leaves all 32 bits for the offset. */
static struct d2c_item with_width_in_type(struct d2c_btf_lowering *lowering, d2c_id id,
					  const struct d2c_item *member)
{
	d2c_btf_lose(lowering, "bit-fields given an integer type of their width", id, member->name);
	return (struct d2c_item){ d2c_btf_name(lowering, member->name),
				  d2c_btf_add_narrow_integer(lowering, base_type(lowering, member),
							     d2c_member_width(member)),
				  d2c_member_offset(member) };
}

void d2c_btf_lower_aggregate(struct d2c_btf_lowering *lowering, d2c_id id, struct d2c_type *type,
			     struct d2c_item *items)
{
	const struct d2c_item *members = d2c_graph_items(lowering->neutral, id);
	bool is_vast;

	if (type->flags & D2C_PARTIAL)
		d2c_btf_lose(lowering, "structs without the members that C cannot say", id, 0);
	if (type->size > UINT32_MAX) {
		d2c_btf_lose(lowering, "sizes cut to 32 bits", id, 0);
		type->size = UINT32_MAX;
	}
	if (!is_regular(lowering, type, members)) {
		rearrange(lowering, id, type, items);
		members = items;
	}
	is_vast = type->item_count &&
		  d2c_member_offset(&members[type->item_count - 1]) > D2C_BTF_MAX_FLAGGED_OFFSET;
	type->name = d2c_btf_name(lowering, type->name);
	type->flags = 0;
	for (uint32_t i = 0; i < type->item_count; i++) {
		struct d2c_item member = members[i];

		if (is_vast && d2c_member_width(&member)) {
			items[i] = with_width_in_type(lowering, id, &member);
			continue;
		}
		if (d2c_member_width(&member)) {
			type->flags = D2C_FORMAT_FLAG;
			member.value = d2c_member_value(d2c_member_offset(&member),
							value_width(lowering, &member));
		}
		items[i] = (struct d2c_item){ d2c_btf_name(lowering, member.name),
					      d2c_btf_edge(lowering, member.type), member.value };
	}
}
