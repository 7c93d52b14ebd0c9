#include "inspect/select.h"

#include "graph/pattern.h"

#include <stdlib.h>
#include <string.h>

/* By ids, which spares the reading of every name's text. */
static bool has_name(const struct d2c_graph *graph, d2c_id id, d2c_name name)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);

	for (uint32_t i = 0; type->kind == D2C_ENUM && i < type->item_count; i++)
		if (d2c_graph_items(graph, id)[i].name == name)
			return true;
	return type->name == name;
}

static bool select_by(const struct d2c_catalog *catalog, struct d2c_pattern pattern,
		      bool with_forwards, bool *taken, d2c_id_list *found, struct d2c_error *err)
{
	const struct d2c_graph *graph = catalog->graph;
	d2c_name name = d2c_names_find(graph->names, pattern.name, strlen(pattern.name));
	bool any = false;

	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		if ((!pattern.has_wildcards && !has_name(graph, id, name)) ||
		    !d2c_pattern_takes_record(&pattern, graph, id))
			continue;
		any = true;
		if (taken[id] ||
		    (!with_forwards && d2c_graph_type(graph, id)->kind == D2C_FORWARD &&
		     d2c_catalog_resolve(catalog, id) != id))
			continue;
		taken[id] = true;
		if (!D2C_PUSH(found, id))
			return d2c_fail_memory(err);
	}
	return any || d2c_fail_unmatched(graph, &pattern, err);
}

bool d2c_select(const struct d2c_catalog *catalog, char *const *patterns, size_t count,
		bool with_forwards, d2c_id_list *found, struct d2c_error *err)
{
	bool *taken = calloc(d2c_graph_end(catalog->graph), sizeof(*taken));
	bool ok = taken || d2c_fail_memory(err);

	for (size_t i = 0; ok && i < count; i++)
		ok = select_by(catalog, d2c_pattern_parse(patterns[i]), with_forwards, taken, found,
			       err);
	free(taken);
	return ok;
}

d2c_id d2c_layout_behind(const struct d2c_catalog *catalog, d2c_id id)
{
	d2c_id bare = d2c_type_behind(catalog, id);

	return d2c_is_aggregate(d2c_graph_type(catalog->graph, bare)->kind) ? bare : 0;
}

static bool names_a_layout(const struct d2c_catalog *catalog, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(catalog->graph, id);

	if (type->kind == D2C_TYPEDEF)
		return d2c_layout_behind(catalog, id) &&
		       !d2c_graph_type(catalog->graph, catalog->entries[type->ref].leaf)->name;
	return d2c_is_aggregate(type->kind) && type->name;
}

bool d2c_select_layouts(const struct d2c_catalog *catalog, d2c_id_list *found,
			struct d2c_error *err)
{
	for (d2c_id id = catalog->first_own; id < d2c_graph_end(catalog->graph); id++)
		if (names_a_layout(catalog, id) && !D2C_PUSH(found, id))
			return d2c_fail_memory(err);
	return true;
}
