#include "inspect/header/packing.h"

#include "inspect/header/scalars.h"
#include "support/bytes.h"

enum {
	MAX_ALIGNMENT = 16
};

static struct d2c_packing alignment_of(const struct d2c_packer *packer, d2c_id id)
{
	const struct d2c_graph *graph = packer->catalog->graph;
	d2c_id core = packer->catalog->entries[id].core;
	const struct d2c_type *type = d2c_graph_type(graph, core);
	uint64_t size = packer->catalog->entries[core].size, most = 1;
	/* AVR aligns nothing. */
	unsigned certain = graph->pointer_size == 2 ? 1 : graph->pointer_size;

	if (d2c_is_aggregate(type->kind))
		return packer->packings[core];
	if (type->kind == D2C_FLOAT && type->detail == D2C_FLOAT_COMPLEX)
		size /= 2;
	if (type->kind == D2C_POINTER || d2c_builtin_spelling(graph, core))
		most = D2C_MIN(size & -size, MAX_ALIGNMENT);
	return (struct d2c_packing){ .least = (uint8_t)D2C_MIN(most, certain),
				     .most = (uint8_t)most };
}

static bool can_be_bit_field(const struct d2c_catalog *catalog, const struct d2c_item *member)
{
	const struct d2c_type *type = d2c_bare_type(catalog, member->type);
	const char *spelling =
		d2c_builtin_spelling(catalog->graph, catalog->entries[member->type].bare);

	if (!spelling || type->kind == D2C_FLOAT)
		return false;
	return d2c_member_width(member) <= (strcmp(spelling, "_Bool") == 0 ? 1 : 8 * type->size);
}

static void omit_misfits(const struct d2c_packer *packer, d2c_id id)
{
	const struct d2c_catalog *catalog = packer->catalog;
	const struct d2c_type *type = d2c_graph_type(catalog->graph, id);
	const struct d2c_item *members = d2c_graph_items(catalog->graph, id);
	bool *omitted = packer->omitted + type->first_item;
	uint64_t end = 0;

	for (uint32_t i = 0; i < type->item_count; i++) {
		const struct d2c_item *member = &members[i];
		uint64_t offset = d2c_member_offset(member),
			 bits = d2c_member_bits(catalog, member);

		omitted[i] |= type->kind == D2C_UNION ? offset != 0 : offset < end;
		omitted[i] |= offset + bits > d2c_bits_of(type->size);
		if (d2c_member_width(member))
			omitted[i] |= !member->name || !can_be_bit_field(catalog, member);
		else
			omitted[i] |= offset % 8 != 0;
		if (!omitted[i])
			end = offset + bits;
	}
}

/* Whether a compiler that aligns the member's type so would leave the member where it is. */
static bool stays(const struct d2c_catalog *catalog, const struct d2c_item *member,
		  unsigned alignment)
{
	uint64_t past = d2c_member_offset(member) % (8 * alignment);
	uint32_t width = d2c_member_width(member);

	return width ? past + width <= 8 * catalog->entries[member->type].size : past == 0;
}

void d2c_plan_packing(const struct d2c_packer *packer, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(packer->catalog->graph, id);
	const struct d2c_item *members = d2c_graph_items(packer->catalog->graph, id);
	struct d2c_packing plan = { 1, 1, false };
	bool fits_least = true, fits_most = true;

	omit_misfits(packer, id);
	for (uint32_t i = 0; i < type->item_count; i++) {
		struct d2c_packing own;

		if (packer->omitted[type->first_item + i])
			continue;
		own = alignment_of(packer, members[i].type);
		fits_least &= stays(packer->catalog, &members[i], own.least);
		fits_most &= stays(packer->catalog, &members[i], own.most);
		plan.least = D2C_MAX(plan.least, own.least);
		plan.most = D2C_MAX(plan.most, own.most);
	}
	if (!fits_most || type->size % plan.most) {
		uint8_t alignment = fits_least && type->size % plan.least == 0 ? plan.least : 1;

		plan = (struct d2c_packing){ alignment, alignment, true };
	}
	packer->packings[id] = plan;
}

bool d2c_needs_padding(const struct d2c_packer *packer, d2c_id id, uint64_t end,
		       const struct d2c_item *member)
{
	struct d2c_packing plan = packer->packings[id];

	if (!member)
		return d2c_align_up(end, 8 * plan.least) <
		       d2c_bits_of(packer->catalog->entries[id].size);
	if (!d2c_member_width(member))
		end = d2c_align_up(end,
				   plan.packed ? 8 : 8 * alignment_of(packer, member->type).least);
	return end < d2c_member_offset(member);
}
