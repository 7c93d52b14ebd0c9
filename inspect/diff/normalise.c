#include "inspect/diff/normalise.h"

#include "dedup/minimise.h"
#include "graph/id_map.h"

#include <stdlib.h>

static bool lower_and_raise(struct d2c_normalised *side, const struct d2c_format *format,
			    const struct d2c_format_options *options, struct d2c_roots roots,
			    struct d2c_error *err)
{
	const struct d2c_target target = { d2c_options_of(options, format),
					   .symbols.types = roots };
	struct d2c_graph lowered;
	d2c_id first_own;
	bool ok;

	d2c_graph_init(&lowered, &side->names, side->graph->pointer_size);
	ok = format->lower(&target, 0, side->graph, &lowered, NULL, err) &&
	     (roots.count || d2c_minimise(&lowered, roots, err)) &&
	     format->raise(&lowered, roots, &side->raised, &first_own, err);
	d2c_graph_free(&lowered);
	side->graph = &side->raised;
	return ok;
}

/*
 * For a format with symbols by slot, which drops their records. `new_ids` gets, by old id, that of
 * each own record.
 */
static bool normalise_by_roots(struct d2c_normalised *side, const struct d2c_format *format,
			       const struct d2c_format_options *options, d2c_id first_own,
			       d2c_id *new_ids, struct d2c_error *err)
{
	const struct d2c_graph *old = side->graph;

	for (d2c_id id = first_own; id < d2c_graph_end(old); id++) {
		const struct d2c_type *type = d2c_graph_type(old, id);

		if (d2c_is_symbol(type->kind))
			new_ids[id] = type->ref;
		else if (type->kind != D2C_SECTION && type->kind != D2C_DECL_TAG &&
			 !d2c_is_about_sites(type->kind))
			new_ids[id] = id;
	}
	if (!lower_and_raise(side, format, options,
			     (struct d2c_roots){ new_ids, d2c_graph_end(old) }, err))
		return false;
	for (d2c_id id = first_own; id < d2c_graph_end(old); id++) {
		struct d2c_type symbol = *d2c_graph_type(old, id);

		symbol.ref = new_ids[id];
		if (d2c_is_symbol(symbol.kind))
			new_ids[id] = d2c_graph_add(&side->raised, &symbol, NULL);
	}
	return d2c_graph_ok(side->graph, err);
}

/* The own records are those from `first_own` up to `end`, renumbered by `new_ids` unless NULL. */
static bool find_ownership(struct d2c_normalised *side, d2c_id first_own, d2c_id end,
			   const d2c_id *new_ids, struct d2c_error *err)
{
	const struct d2c_graph *graph = side->graph;
	bool *reached = calloc(d2c_graph_end(graph), sizeof(*reached));
	bool ok;

	side->ownership = calloc(d2c_graph_end(graph), sizeof(*side->ownership));
	side->is_used = calloc(d2c_graph_end(graph), sizeof(*side->is_used));
	ok = reached && side->ownership && side->is_used;
	for (d2c_id id = first_own; ok && id < end; id++) {
		side->ownership[new_ids ? new_ids[id] : id] = D2C_OWN;
		reached[new_ids ? new_ids[id] : id] = true;
	}
	ok = ok && d2c_graph_reach(graph, NULL, reached);
	for (d2c_id id = 0; ok && id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if (reached[id] && side->ownership[id] != D2C_OWN)
			side->ownership[id] = D2C_REACHED;
		for (uint32_t edge = 0; reached[id] && edge <= type->item_count; edge++)
			side->is_used[d2c_edge(type, d2c_graph_items(graph, id), edge)] = true;
	}
	free(reached);
	return ok || d2c_fail_memory(err);
}

bool d2c_normalise(const struct d2c_types *types, const struct d2c_types *other,
		   const struct d2c_format_options *options, struct d2c_normalised *side,
		   struct d2c_error *err)
{
	const struct d2c_format *format = other->format;
	bool differs = format != types->format && format != &d2c_dwarf_format;
	d2c_id first_own = types->first_own, end = d2c_graph_end(types->graph);

	side->graph = types->graph;
	d2c_names_init(&side->names, types->graph->names);
	if (differs && format->symbols_by_slot) {
		d2c_id *new_ids = calloc(end, sizeof(*new_ids));
		bool ok = (new_ids || d2c_fail_memory(err)) &&
			  normalise_by_roots(side, format, options, first_own, new_ids, err) &&
			  find_ownership(side, first_own, end, new_ids, err);

		free(new_ids);
		return ok;
	}
	/* Without roots, lowering would lose track of which types are a child's own. */
	if (differs && first_own == 1 &&
	    !lower_and_raise(side, format, options, (struct d2c_roots){ 0 }, err))
		return false;
	return find_ownership(side, first_own, d2c_graph_end(side->graph), NULL, err);
}

void d2c_normalised_free(struct d2c_normalised *side)
{
	free(side->ownership);
	free(side->is_used);
	d2c_graph_free(&side->raised);
	d2c_names_free(&side->names);
}
