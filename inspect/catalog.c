#include "inspect/catalog.h"

#include "support/texts.h"

#include <stdlib.h>

enum {
	/* So many records of one name are searched, which keeps the time for all of them linear. */
	MAX_NAMESAKES = 256,
	MAX_DEPTH = 256,
};

/* The entry of the type's `ref` is complete. */
static inline void measure(struct d2c_catalog *catalog, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(catalog->graph, id);
	const struct d2c_catalog_entry *under = &catalog->entries[type->ref];
	struct d2c_catalog_entry entry = { type->size, id, id, id, 0 };

	if (d2c_has_ref(type->kind) && type->kind != D2C_TYPEDEF)
		entry.leaf = under->leaf;
	if (d2c_is_alias(type->kind))
		entry.bare = under->bare;
	if (d2c_is_alias(type->kind) || type->kind == D2C_ARRAY || type->kind == D2C_VAR) {
		entry.core = under->core;
		if (__builtin_mul_overflow(under->size, type->kind == D2C_ARRAY ? type->size : 1,
					   &entry.size))
			entry.size = UINT64_MAX;
	} else if (type->kind == D2C_POINTER) {
		entry.size = catalog->graph->pointer_size;
	}
	catalog->entries[id] = entry;
}

/* Walks down to a measured type, linking the way back through `next`, and measures upwards. */
static void measure_chain(struct d2c_catalog *catalog, bool *measured, d2c_id id)
{
	d2c_id last = 0;

	while (!measured[id]) {
		measured[id] = true;
		catalog->entries[id].next = last;
		last = id;
		id = d2c_graph_type(catalog->graph, id)->ref;
	}
	while (last) {
		d2c_id above = catalog->entries[last].next;

		measure(catalog, last);
		last = above;
	}
}

static bool measure_all(struct d2c_catalog *catalog)
{
	d2c_id end = d2c_graph_end(catalog->graph);
	bool *measured = calloc(end, sizeof(*measured));

	if (!measured)
		return false;
	catalog->entries[0] = (struct d2c_catalog_entry){ 0 };
	measured[0] = true;
	for (d2c_id id = 1; id < end; id++) {
		d2c_id ref = d2c_graph_type(catalog->graph, id)->ref;

		if (!measured[ref])
			measure_chain(catalog, measured, ref);
		measure(catalog, id);
		measured[id] = true;
	}
	free(measured);
	return true;
}

static bool list_tag(struct d2c_catalog *catalog, d2c_id id)
{
	const struct d2c_type *tag = d2c_graph_type(catalog->graph, id);
	uint32_t *first = d2c_map_slot(&catalog->tags, (uint64_t)tag->ref << 32 | tag->detail);

	if (!first)
		return false;
	catalog->entries[id].next = *first;
	*first = id;
	return true;
}

static bool list_places(struct d2c_catalog *catalog, d2c_id section)
{
	const struct d2c_item *entries = d2c_graph_items(catalog->graph, section);

	for (uint32_t i = 0; i < d2c_graph_type(catalog->graph, section)->item_count; i++) {
		struct d2c_variable_place place = { section, d2c_entry_offset(&entries[i]) };

		if (!D2C_PUSH(&catalog->places, place) ||
		    !d2c_map_set(&catalog->place_indexes, entries[i].type,
				 (uint32_t)catalog->places.count))
			return false;
	}
	return true;
}

static bool list(struct d2c_catalog *catalog, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(catalog->graph, id);

	if (type->kind == D2C_DECL_TAG)
		return list_tag(catalog, id);
	if (type->name && (d2c_is_declarable(type->kind) || type->kind == D2C_FORWARD)) {
		catalog->entries[id].next = catalog->by_name[type->name];
		catalog->by_name[type->name] = id;
	}
	if (d2c_is_symbol(type->kind))
		catalog->states_linkage[type->kind] |= type->detail != D2C_STATIC;
	return type->kind != D2C_SECTION || list_places(catalog, id);
}

bool d2c_catalog_init(struct d2c_catalog *catalog, const struct d2c_graph *graph, d2c_id first_own,
		      struct d2c_error *err)
{
	d2c_id end = d2c_graph_end(graph);

	*catalog = (struct d2c_catalog){
		.graph = graph,
		.first_own = D2C_MAX(first_own, 1),
		.entries = reallocarray(NULL, end, sizeof(*catalog->entries)),
		.by_name = calloc(d2c_names_end(graph->names) + 1, sizeof(*catalog->by_name)),
	};
	if (!catalog->entries || !catalog->by_name || !measure_all(catalog))
		return d2c_fail_memory(err);
	for (d2c_id id = end - 1; id > 0; id--)
		if (!list(catalog, id))
			return d2c_fail_memory(err);
	return true;
}

void d2c_catalog_free(struct d2c_catalog *catalog)
{
	free(catalog->entries);
	free(catalog->by_name);
	free(catalog->places.at);
	d2c_map_free(&catalog->tags);
	d2c_map_free(&catalog->place_indexes);
}

d2c_id d2c_catalog_resolve(const struct d2c_catalog *catalog, d2c_id forward)
{
	const struct d2c_type *wanted = d2c_graph_type(catalog->graph, forward);
	d2c_id id = catalog->by_name[wanted->name];

	for (unsigned n = 0; id && n < MAX_NAMESAKES; id = catalog->entries[id].next, n++) {
		const struct d2c_type *type = d2c_graph_type(catalog->graph, id);

		if (type->kind == wanted->detail)
			return id;
		if (type->kind == D2C_FORWARD && type->detail == wanted->detail)
			forward = D2C_MIN(forward, id);
	}
	return forward;
}

d2c_id d2c_catalog_tag(const struct d2c_catalog *catalog, d2c_id target, uint32_t component)
{
	return d2c_map_get(&catalog->tags, (uint64_t)target << 32 | component);
}

struct d2c_variable_place d2c_catalog_place(const struct d2c_catalog *catalog, d2c_id variable)
{
	uint32_t position = d2c_map_get(&catalog->place_indexes, variable);

	return position ? catalog->places.at[position - 1] : (struct d2c_variable_place){ 0 };
}

bool d2c_is_flexible(const struct d2c_catalog *catalog, d2c_id id)
{
	for (unsigned depth = 0; depth < MAX_DEPTH; depth++) {
		const struct d2c_type *type = d2c_bare_type(catalog, id);

		if (!d2c_is_aggregate(type->kind) || !type->item_count)
			return type->kind == D2C_ARRAY && !type->size &&
			       catalog->entries[type->ref].size;
		id = d2c_graph_items(catalog->graph,
				     catalog->entries[id].bare)[type->item_count - 1]
			     .type;
	}
	return false;
}

/* What follows the prefix in the name, or NULL. Few names start as these do. */
static const char *after_reserved(const struct d2c_graph *graph, d2c_name name, const char *prefix)
{
	const char *text = d2c_graph_text(graph, name);

	return *text == '_' ? d2c_after_prefix(text, prefix) : NULL;
}

bool d2c_is_base_class(const struct d2c_graph *graph, const struct d2c_item *member)
{
	const char *number = after_reserved(graph, member->name, "_base");

	return number && !number[strspn(number, "0123456789")] &&
	       d2c_graph_type(graph, d2c_graph_unalias(graph, member->type))->kind == D2C_STRUCT;
}

bool d2c_is_vtable_pointer(const struct d2c_graph *graph, const struct d2c_item *member)
{
	return after_reserved(graph, member->name, "_vptr");
}
