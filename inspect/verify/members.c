#include "inspect/verify/members.h"

#include "inspect/catalog.h"

/* Whether a member of one of the parent's types runs into the next. */
static bool overlaps_next(const struct d2c_catalog *catalog, const struct d2c_item *member)
{
	uint64_t offset = d2c_member_offset(member), next = d2c_member_offset(member + 1);

	/* C++ lays members into the padding of a base class, which is a member without a name. */
	return member->name && catalog->entries[member->type].core < catalog->first_own &&
	       offset < next && next < offset + d2c_member_bits(catalog, member);
}

static void check_aggregate(struct d2c_check *check, const struct d2c_catalog *catalog, d2c_id id)
{
	const struct d2c_graph *graph = catalog->graph;
	const struct d2c_type *type = d2c_graph_type(graph, id);
	const struct d2c_item *members = d2c_graph_items(graph, id);

	for (uint32_t i = 0; i < type->item_count; i++)
		if (d2c_member_offset(&members[i]) + d2c_member_bits(catalog, &members[i]) >
			    d2c_bits_of(type->size) ||
		    (i + 1 < type->item_count && overlaps_next(catalog, &members[i])))
			d2c_report_finding(check, D2C_FAULT,
					   "%s %s: member %s is too large for its place%s",
					   d2c_kind_name(type->kind),
					   type->name ? d2c_type_name(graph, id) : "{...}",
					   d2c_graph_text(graph, members[i].name),
					   check->container->is_child ? ": wrong parent?" : "");
}

bool d2c_check_members_fit(struct d2c_check *check, struct d2c_error *err)
{
	const struct d2c_graph *graph = check->types->graph;
	struct d2c_catalog catalog;
	bool ok = d2c_catalog_init(&catalog, graph, check->types->first_own, err);

	for (d2c_id id = catalog.first_own; ok && id < d2c_graph_end(graph); id++)
		if (d2c_is_aggregate(d2c_graph_type(graph, id)->kind))
			check_aggregate(check, &catalog, id);
	d2c_catalog_free(&catalog);
	d2c_end_step(check);
	return ok;
}
