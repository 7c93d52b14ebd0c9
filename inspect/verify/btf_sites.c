#include "inspect/verify/btf_sites.h"

#include "btf/identifiers.h"
#include "graph/sites.h"
#include "inspect/catalog.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry {
	const struct d2c_graph *graph;
	const char *section, *function;
	struct d2c_site site;
};

typedef D2C_ARRAY(struct entry) entry_list;

/* `a` and `b` are numbers. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_locations(const struct entry *a, const struct entry *b, uint32_t index)
{
	d2c_id left = d2c_graph_items(a->graph, a->site.arguments)[index].type;
	d2c_id right = d2c_graph_items(b->graph, b->site.arguments)[index].type;
	const struct d2c_type *x = d2c_graph_type(a->graph, left),
			      *y = d2c_graph_type(b->graph, right);
	int order = ORDER(x->item_count, y->item_count);

	if (!order)
		order = x->size != y->size ? ORDER(x->size, y->size) : ORDER(x->detail, y->detail);
	for (uint32_t i = 0; !order && i < x->item_count; i++)
		order = ORDER(d2c_graph_items(a->graph, left)[i].value,
			      d2c_graph_items(b->graph, right)[i].value);
	return order;
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = ORDER(a->site.offset, b->site.offset);
	uint32_t count;

	if (!order)
		order = strcmp(a->section, b->section);
	if (!order)
		order = strcmp(a->function, b->function);
	if (order || (a->graph == b->graph && a->site.arguments == b->site.arguments))
		return order;
	count = d2c_graph_type(a->graph, a->site.arguments)->item_count;
	order = ORDER(count, d2c_graph_type(b->graph, b->site.arguments)->item_count);
	for (uint32_t i = 0; !order && i < count; i++)
		order = compare_locations(a, b, i);
	return order;
}

/* As BTF has it. */
static const char *function_name(const struct d2c_graph *graph, d2c_id function)
{
	const char *name = d2c_type_name(graph, function);
	size_t length = strlen(name);

	if (d2c_btf_is_identifier(name, length))
		return name;
	return d2c_graph_text(graph, d2c_btf_add_identifier(graph->names, name, length));
}

/* In an order that depends only on what they say. */
static bool list_sites(const struct d2c_graph *graph, d2c_id first, entry_list *list,
		       struct d2c_error *err)
{
	for (d2c_id id = first; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		for (uint32_t i = 0; type->kind == D2C_SITES && i < d2c_site_count(type); i++) {
			struct d2c_site site = d2c_site_at(d2c_graph_items(graph, id), i);
			struct entry entry = { graph, d2c_type_name(graph, id),
					       function_name(graph, site.function), site };

			if (!D2C_PUSH(list, entry))
				return d2c_fail_memory(err);
		}
	}
	if (list->count)
		qsort(list->at, list->count, sizeof(*list->at), compare_entries);
	return d2c_graph_ok(graph, err);
}

static void count_differences(const entry_list *dwarf, const entry_list *stored,
			      struct d2c_site_differences *out)
{
	for (size_t d = 0, s = 0; d < dwarf->count || s < stored->count;) {
		int order = d < dwarf->count && s < stored->count
				    ? compare_entries(&dwarf->at[d], &stored->at[s])
				    : ORDER(d == dwarf->count, s == stored->count);
		const struct entry *entry = order < 0 ? &dwarf->at[d] : &stored->at[s];

		if (order && !out->missing && !out->unfounded)
			snprintf(out->first, sizeof(out->first), "%.100s at %.100s+0x%" PRIx32,
				 entry->function, entry->section, entry->site.offset);
		out->missing += order < 0;
		out->unfounded += order > 0;
		d += order <= 0;
		s += order >= 0;
	}
}

bool d2c_compare_btf_sites(const struct d2c_graph *dwarf, const struct d2c_graph *stored,
			   d2c_id first_own, struct d2c_site_differences *out,
			   struct d2c_error *err)
{
	entry_list expected = { 0 }, found = { 0 };
	bool ok =
		list_sites(dwarf, 1, &expected, err) && list_sites(stored, first_own, &found, err);

	*out = (struct d2c_site_differences){ 0 };
	if (ok)
		count_differences(&expected, &found, out);
	free(expected.at);
	free(found.at);
	return ok;
}
