#include "graph/extract.h"

#include "graph/sites.h"

#include <stdlib.h>
#include <string.h>

/* How many items make one entry, of which the first says whose it is; 0 for the other kinds. */
static uint32_t entry_length(const struct d2c_type *type)
{
	return type->kind == D2C_SITES ? D2C_ITEMS_PER_SITE : type->kind == D2C_SECTION;
}

static bool is_list(const struct d2c_type *type)
{
	return entry_length(type) > 0;
}

static void mark_entries(const struct d2c_graph *graph, d2c_id id, bool *marks)
{
	const struct d2c_type *list = d2c_graph_type(graph, id);
	const struct d2c_item *items = d2c_graph_items(graph, id);
	uint32_t length = entry_length(list);

	for (uint32_t i = 0; i + length <= list->item_count; i += length) {
		if (!marks[items[i].type])
			continue;
		marks[id] = true;
		if (list->kind != D2C_SITES)
			continue;

		d2c_id arguments = d2c_site_at(items + i, 0).arguments;

		marks[arguments] = true;
		for (uint32_t n = 0; n < d2c_graph_type(graph, arguments)->item_count; n++)
			marks[d2c_graph_items(graph, arguments)[n].type] = true;
	}
}

/* `left` is by name, and gains a bit for each kind of which a definition stays behind. */
static bool mark_all(const struct d2c_graph *graph, bool *marks, uint8_t *left)
{
	d2c_id end = d2c_graph_end(graph);

	for (d2c_id id = 1; id < end; id++)
		if (marks[id] && is_list(d2c_graph_type(graph, id)))
			marks[id] = false;
	if (!d2c_graph_reach(graph, NULL, marks))
		return false;
	for (d2c_id id = 1; id < end; id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if (type->kind == D2C_DECL_TAG)
			marks[id] = type->ref && marks[type->ref];
		else if (is_list(type))
			mark_entries(graph, id, marks);
		else if (d2c_is_declarable(type->kind) && type->name && !marks[id])
			left[type->name] |= 1U << (type->kind - D2C_STRUCT);
	}
	return true;
}

/* For the list that was added last. */
static void drop_vacant_entries(struct d2c_graph *part)
{
	struct d2c_type *list = &part->types.at[part->types.count - 1];
	struct d2c_item *items = part->items.at + list->first_item;
	uint32_t length = entry_length(list), kept = 0;

	for (uint32_t i = 0; i < list->item_count; i += length) {
		if (!items[i].type)
			continue;
		memmove(items + kept, items + i, length * sizeof(*items));
		kept += length;
	}
	part->items.count -= list->item_count - kept;
	list->item_count = kept;
}

bool d2c_graph_extract(const struct d2c_graph *graph, bool *marks, struct d2c_graph *part,
		       struct d2c_id_map *new_ids, struct d2c_error *err)
{
	d2c_id end = d2c_graph_end(graph), next = 1;
	uint8_t *left = calloc(d2c_names_end(graph->names), 1);

	d2c_graph_init(part, graph->names, graph->pointer_size);
	if (!d2c_id_map_init(new_ids, 1, end) || !left || !mark_all(graph, marks, left)) {
		free(left);
		return d2c_fail_memory(err);
	}
	for (d2c_id id = 1; id < end; id++) {
		d2c_id_map_set(new_ids, id, marks[id] * next);
		next += marks[id];
	}
	for (d2c_id id = 1; id < end; id++) {
		if (!marks[id] || !d2c_graph_copy(graph, id, new_ids, part))
			continue;

		struct d2c_type *copy = &part->types.at[part->types.count - 1];

		if (is_list(copy))
			drop_vacant_entries(part);
		if (copy->kind == D2C_FORWARD &&
		    left[copy->name] >> (copy->detail - D2C_STRUCT) & 1)
			copy->flags |= D2C_UNBOUND;
	}
	free(left);
	return d2c_graph_ok(part, err);
}

bool d2c_graph_prune(struct d2c_graph *graph, bool *marks, struct d2c_roots roots,
		     struct d2c_error *err)
{
	struct d2c_id_map new_ids;
	struct d2c_graph part;
	bool ok = d2c_graph_extract(graph, marks, &part, &new_ids, err);

	if (ok)
		d2c_id_map_apply(&new_ids, roots);
	free(new_ids.to);
	d2c_graph_free(graph);
	*graph = part;
	return ok;
}
