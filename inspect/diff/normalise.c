#include "inspect/diff/normalise.h"

#include "btf/raise.h"
#include "ctf/lower.h"
#include "ctf/raise.h"
#include "dedup/minimise.h"

#include <stdlib.h>

static bool normalise_as_btf(struct d2c_normalised *side, const struct d2c_btf_options *options,
			     struct d2c_error *err)
{
	struct d2c_graph lowered;
	bool ok;

	d2c_graph_init(&lowered, &side->names, side->graph->pointer_size);
	ok = d2c_btf_lower(side->graph, options, &lowered, NULL, err) &&
	     d2c_minimise(&lowered, NULL, 0, err) && d2c_btf_raise(&lowered, &side->as_btf, err);
	d2c_graph_free(&lowered);
	side->graph = &side->as_btf;
	return ok;
}

/* `new_ids` gets, by old id, that of each own type and of the type of each own symbol. */
static bool normalise_as_ctf(struct d2c_normalised *side, d2c_id first_own, d2c_id *new_ids,
			     struct d2c_error *err)
{
	const struct d2c_graph *old = side->graph;
	struct d2c_ctf_symbols roots = { .slots.count = d2c_graph_end(old), .roots = new_ids };
	struct d2c_graph lowered = { 0 };
	bool ok;

	for (d2c_id id = first_own; id < d2c_graph_end(old); id++) {
		const struct d2c_type *type = d2c_graph_type(old, id);

		if (d2c_is_symbol(type->kind))
			new_ids[id] = type->ref;
		else if (type->kind != D2C_SECTION && type->kind != D2C_DECL_TAG)
			new_ids[id] = id;
	}
	d2c_graph_init(&side->as_ctf, &side->names, old->pointer_size);
	ok = d2c_ctf_lower(old, &side->names, &lowered, new_ids, roots.slots.count, NULL, err) &&
	     d2c_ctf_raise(&lowered, &side->as_ctf, &roots, NULL, err);
	d2c_graph_free(&lowered);
	for (d2c_id id = first_own; ok && id < d2c_graph_end(old); id++) {
		struct d2c_type symbol = *d2c_graph_type(old, id);

		symbol.ref = new_ids[id];
		if (d2c_is_symbol(symbol.kind))
			new_ids[id] = d2c_graph_add(&side->as_ctf, &symbol, NULL);
	}
	side->graph = &side->as_ctf;
	return ok && d2c_graph_ok(side->graph, err);
}

static void reach(struct d2c_normalised *side, d2c_id id, d2c_id *stack, size_t *depth)
{
	side->is_used[id] = true;
	if (side->ownership[id] != D2C_INHERITED)
		return;
	side->ownership[id] = D2C_REACHED;
	stack[(*depth)++] = id;
}

static bool mark_reached(struct d2c_normalised *side)
{
	d2c_id end = d2c_graph_end(side->graph);
	d2c_id *stack = malloc(end * sizeof(*stack));
	size_t depth = 0;

	if (!stack)
		return false;
	for (d2c_id id = 0; id < end; id++)
		if (side->ownership[id] == D2C_OWN)
			stack[depth++] = id;
	while (depth > 0) {
		d2c_id id = stack[--depth];
		const struct d2c_type *type = d2c_graph_type(side->graph, id);
		const struct d2c_item *items = d2c_graph_items(side->graph, id);

		reach(side, type->ref, stack, &depth);
		for (uint32_t i = 0; i < type->item_count; i++)
			reach(side, items[i].type, stack, &depth);
	}
	free(stack);
	return true;
}

/* The own records are those from `first_own` up to `end`, renumbered by `new_ids` unless NULL. */
static bool find_ownership(struct d2c_normalised *side, d2c_id first_own, d2c_id end,
			   const d2c_id *new_ids, struct d2c_error *err)
{
	side->ownership = calloc(d2c_graph_end(side->graph), sizeof(*side->ownership));
	side->is_used = calloc(d2c_graph_end(side->graph), sizeof(*side->is_used));
	if (!side->ownership || !side->is_used)
		return d2c_fail_memory(err);
	for (d2c_id id = first_own; id < end; id++)
		side->ownership[new_ids ? new_ids[id] : id] = D2C_OWN;
	return mark_reached(side) || d2c_fail_memory(err);
}

bool d2c_normalise(const struct d2c_loaded *loaded, const struct d2c_loaded *other,
		   const struct d2c_btf_options *options, struct d2c_normalised *side,
		   struct d2c_error *err)
{
	d2c_id first_own = loaded->first_own, end, *new_ids;
	bool ok;

	side->graph = &loaded->graph;
	d2c_names_init(&side->names, loaded->graph.names);
	/* Lowering to BTF would lose track of which types are a child's own. */
	if (other->source == D2C_SOURCE_BTF && loaded->source != D2C_SOURCE_BTF && first_own == 1 &&
	    !normalise_as_btf(side, options, err))
		return false;
	end = d2c_graph_end(side->graph);
	if (other->source != D2C_SOURCE_CTF || loaded->source == D2C_SOURCE_CTF)
		return find_ownership(side, first_own, end, NULL, err);

	new_ids = calloc(end, sizeof(*new_ids));
	ok = (new_ids || d2c_fail_memory(err)) && normalise_as_ctf(side, first_own, new_ids, err) &&
	     find_ownership(side, first_own, end, new_ids, err);
	free(new_ids);
	return ok;
}

void d2c_normalised_free(struct d2c_normalised *side)
{
	free(side->ownership);
	free(side->is_used);
	d2c_graph_free(&side->as_btf);
	d2c_graph_free(&side->as_ctf);
	d2c_names_free(&side->names);
}
