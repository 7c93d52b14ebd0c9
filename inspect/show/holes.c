#include "inspect/show/holes.h"

#include "support/bytes.h"

struct d2c_gap d2c_gap_before(const struct d2c_gap_finder *finder, uint64_t offset)
{
	uint64_t beyond_unit = offset > finder->unit_end ? offset - finder->unit_end : 0;

	if (offset <= finder->end)
		return (struct d2c_gap){ 0 };
	return (struct d2c_gap){ offset - finder->end - beyond_unit / 8 * 8, beyond_unit / 8 };
}

uint64_t d2c_member_unit(const struct d2c_catalog *catalog, const struct d2c_item *member)
{
	uint64_t byte = d2c_member_offset(member) / 8, size = catalog->entries[member->type].size;

	return d2c_member_width(member) && size ? byte - byte % size : byte;
}

void d2c_gap_pass(struct d2c_gap_finder *finder, const struct d2c_item *member)
{
	const struct d2c_catalog *catalog = finder->catalog;
	uint64_t end = d2c_member_offset(member) + d2c_member_bits(catalog, member);
	uint64_t unit_end = 8 * d2c_member_unit(catalog, member) +
			    d2c_bits_of(catalog->entries[member->type].size);

	if (end < finder->end)
		return;
	finder->end = end;
	finder->unit_end = D2C_MAX(unit_end, d2c_align_up(end, 8));
}

struct d2c_usage d2c_usage_of(const struct d2c_catalog *catalog, d2c_id aggregate)
{
	const struct d2c_type *type = d2c_graph_type(catalog->graph, aggregate);
	const struct d2c_item *members = d2c_graph_items(catalog->graph, aggregate);
	struct d2c_gap_finder finder = { .catalog = catalog };
	struct d2c_usage usage = { 0 };

	for (uint32_t i = 0; i < type->item_count; i++) {
		struct d2c_gap gap = d2c_gap_before(&finder, d2c_member_offset(&members[i]));
		uint32_t width = d2c_member_width(&members[i]);

		/* There lies a virtual base, or the pointer to its table. */
		if (!i && type->flags & D2C_PARTIAL)
			gap = (struct d2c_gap){ 0 };
		usage.holes += gap.bytes != 0;
		usage.bit_holes += gap.bits != 0;
		usage.in_holes.bytes += gap.bytes;
		usage.in_holes.bits += gap.bits;
		usage.bit_field_bits += width;
		usage.member_bytes += width ? 0 : catalog->entries[members[i].type].size;
		d2c_gap_pass(&finder, &members[i]);
	}
	/* Where members are left out, the space after the known ones need not be unused. */
	if (!(type->flags & D2C_PARTIAL))
		usage.padding = d2c_gap_before(&finder, d2c_bits_of(type->size));
	return usage;
}
