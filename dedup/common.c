#include "dedup/common.h"

#include "dedup/namesakes.h"
#include "graph/extract.h"

#include <stdlib.h>

static bool is_about_symbols(const struct d2c_type *type)
{
	return d2c_is_symbol(type->kind) || type->kind == D2C_SECTION ||
	       d2c_is_about_sites(type->kind) || type->flags & D2C_SIGNATURE;
}

bool d2c_keep_shared(struct d2c_graph *graph, bool *is_shared, struct d2c_error *err)
{
	struct d2c_map unshared = { 0 };
	bool ok = true;

	for (d2c_id id = 1; ok && id < d2c_graph_end(graph); id++) {
		struct d2c_type *type = &graph->types.at[id - graph->first];

		if (is_about_symbols(type) || type->kind == D2C_DECL_TAG)
			is_shared[id] = false;
		if (is_shared[id] || !d2c_is_named_definition(type))
			continue;
		*type = (struct d2c_type){ D2C_FORWARD, .name = type->name, .detail = type->kind };
		ok = d2c_map_set(&unshared, d2c_declared_name(type), true);
	}
	for (size_t i = 0; i < graph->types.count; i++) {
		struct d2c_type *type = &graph->types.at[i];

		if (type->kind == D2C_FORWARD && d2c_map_get(&unshared, d2c_declared_name(type)))
			type->flags |= D2C_UNBOUND;
		/* It would be on a member that is gone. */
		if (type->kind == D2C_DECL_TAG &&
		    d2c_graph_type(graph, type->ref)->kind == D2C_FORWARD)
			type->ref = 0;
	}
	d2c_map_free(&unshared);
	return (ok || d2c_fail_memory(err)) &&
	       d2c_graph_prune(graph, is_shared, (struct d2c_roots){ 0 }, err);
}

/* The first variable that is like this one; 0 without memory. Ids and names have 30 bits. */
static d2c_id first_like(struct d2c_map *firsts, const struct d2c_type *variable, d2c_id id)
{
	uint64_t key = (uint64_t)variable->name << 32 | variable->ref << 2 | (variable->detail & 3);
	uint32_t *first = d2c_map_slot(firsts, key);

	if (first && !*first)
		*first = id;
	return first ? *first : 0;
}

bool d2c_forget_places(struct d2c_graph *graph, struct d2c_losses *losses, struct d2c_error *err)
{
	struct d2c_map firsts = { 0 };
	struct d2c_id_map classes;
	bool ok = d2c_id_map_init(&classes, 1, d2c_graph_end(graph));

	for (d2c_id id = 1; ok && id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);
		d2c_id class = type->kind == D2C_VAR ? first_like(&firsts, type, id) : id;

		ok = class != 0;
		if (type->kind == D2C_SECTION || type->kind == D2C_SITES)
			d2c_losses_add(losses,
				       "lists of offsets left out, which hold only in one file",
				       "%s", d2c_graph_text(graph, type->name));
		if (type->kind == D2C_SECTION || d2c_is_about_sites(type->kind))
			class = 0;
		d2c_id_map_set(&classes, id, class);
	}
	ok = ok && d2c_collapse(graph, &classes);
	d2c_map_free(&firsts);
	free(classes.to);
	return ok || d2c_fail_memory(err);
}
