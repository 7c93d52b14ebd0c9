/* docs/deduplication.md explains the steps. */
#include "dedup/dedup.h"

#include "dedup/classes.h"
#include "dedup/instances.h"
#include "support/sort.h"

#include <stdlib.h>
#include <string.h>

struct work {
	struct d2c_id_map new_ids; /* from the scan's ids to the ordered shapes */
	struct d2c_clashes clashes;
	struct d2c_instances instances;
	struct d2c_classes classes;
};

typedef D2C_ARRAY(struct d2c_keyed) shape_list;

/* The list has room for all shapes. */
static bool list_held_shapes(const struct d2c_shapes *shapes, shape_list *list)
{
	d2c_id end = d2c_graph_end(&shapes->graph);
	uint64_t *held = calloc(end / 64 + 1, sizeof(*held));

	if (!held)
		return false;
	for (size_t i = 0; i < shapes->units.count; i++) {
		struct d2c_unit_shapes unit = shapes->units.at[i];

		for (uint32_t w = 0; w < unit.word_count; w++)
			held[unit.words[w].index] |= unit.words[w].bits;
	}
	for (d2c_id word = 0; word <= end / 64; word++) {
		for (uint64_t bits = held[word]; bits; bits &= bits - 1) {
			d2c_id id = 64 * word + (d2c_id)__builtin_ctzll(bits);

			list->at[list->count++] =
				(struct d2c_keyed){ shapes->first_seen.at[id], id };
		}
	}
	free(held);
	return true;
}

static bool copy_items(const struct d2c_graph *from, struct d2c_graph *to)
{
	size_t count = 0;

	for (size_t i = 0; i < to->types.count; i++)
		count += to->types.at[i].item_count;
	if (!d2c_graph_reserve(to, 0, count + count / 8))
		return false;
	for (struct d2c_type *type = to->types.at; type < to->types.at + to->types.count; type++) {
		if (type->item_count)
			memcpy(to->items.at + to->items.count, from->items.at + type->first_item,
			       type->item_count * sizeof(*to->items.at));
		type->first_item = (uint32_t)to->items.count;
		to->items.count += type->item_count;
	}
	return true;
}

/* Unless the shapes are kept, the items stay where they are, and change hands. */
static bool move_shapes(struct d2c_shapes *shapes, const shape_list *list, struct d2c_graph *to,
			struct d2c_id_map *new_ids)
{
	struct d2c_graph *from = &shapes->graph;

	/* A few shapes will have several instances. */
	if (!d2c_graph_reserve(to, list->count + list->count / 16, 0))
		return false;
	memset(new_ids->to, 0, from->types.count * sizeof(*new_ids->to));
	for (size_t i = 0; i < list->count; i++) {
		to->types.at[to->types.count++] = *d2c_graph_type(from, list->at[i].value);
		d2c_id_map_set(new_ids, list->at[i].value, (d2c_id)i + 1);
	}
	if (!shapes->is_kept) {
		to->items = from->items;
		from->items.at = NULL;
		d2c_graph_free(from);
	} else if (!copy_items(from, to)) {
		return false;
	}
	d2c_id_map_apply_to_edges(new_ids, to);
	return true;
}

/* Left apart, the copies of a knot would pass for clashing definitions, and block forwards. */
static bool merge_knots(struct d2c_graph *graph, struct d2c_id_map *new_ids)
{
	struct d2c_classes classes;
	bool ok = d2c_classes_init(&classes, graph) && d2c_merge_equal_types(&classes, graph);

	if (ok)
		d2c_id_map_apply(&classes.of,
				 (struct d2c_roots){ new_ids->to, new_ids->end - new_ids->first });
	d2c_classes_free(&classes);
	return ok;
}

/*
 * Moves the shapes that some unit holds into the empty `graph`, with equal knots merged, in an
 * order that does not depend on how threads were timed. `new_ids` gives 0 for the other shapes.
 */
static bool order_shapes(struct d2c_shapes *shapes, struct d2c_graph *graph,
			 struct d2c_id_map *new_ids)
{
	d2c_id end = d2c_graph_end(&shapes->graph);
	shape_list list = { 0 };
	bool ok = d2c_id_map_init(new_ids, 1, end) && D2C_RESERVE(&list, end) &&
		  list_held_shapes(shapes, &list) && d2c_sort_keyed(list.at, list.count) &&
		  move_shapes(shapes, &list, graph, new_ids);

	free(list.at);
	return ok && (!shapes->has_knots || merge_knots(graph, new_ids));
}

/*
 * An unambiguous shape equals no other type, so minimising has only the instances to look at.
 * They can be equal where a unit defines a name twice, as the edges to one of the two are not cut.
 */
static bool minimise_instances(struct work *work, struct d2c_graph *graph)
{
	const struct d2c_clashes *clashes = &work->clashes;
	struct d2c_id_map *class_of = &work->classes.of;

	if (!d2c_classes_init(&work->classes, graph))
		return false;
	for (d2c_id id = 1; id < clashes->units.end; id++) {
		if (!clashes->ambiguous_number[id])
			d2c_id_map_set(class_of, id, id);
		else if (!work->instances.used[clashes->ambiguous_number[id]])
			d2c_id_map_set(class_of, id, 0);
	}
	for (size_t i = 0; i < clashes->namesakes.list.count; i++) {
		struct d2c_namesakes namesakes = clashes->namesakes.list.at[i];

		if (namesakes.forward && namesakes.definition &&
		    !clashes->ambiguous_number[namesakes.forward])
			d2c_id_map_set(class_of, namesakes.forward, namesakes.definition);
	}
	work->classes.resolve_forwards = true;
	return d2c_merge_equal_types(&work->classes, graph);
}

/* The formats have one scope, in which a forward must not pass for what a function defines. */
static bool join_scopes(struct d2c_graph *graph)
{
	struct d2c_type *types = graph->types.at;
	struct d2c_map local_names = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < graph->types.count; i++) {
		if (types[i].flags & D2C_LOCAL) {
			types[i].flags &= ~D2C_LOCAL;
			ok = d2c_map_set(&local_names, d2c_declared_name(&types[i]), true);
		}
	}
	for (size_t i = 0; ok && i < graph->types.count; i++)
		if (types[i].kind == D2C_FORWARD &&
		    d2c_map_get(&local_names, d2c_declared_name(&types[i])))
			types[i].flags |= D2C_UNBOUND;
	d2c_map_free(&local_names);
	return ok;
}

/* The type that a shape, by the scan's id, has become in a unit. */
static d2c_id type_in(struct work *work, d2c_id shape, uint32_t unit)
{
	return d2c_mapped(
		&work->classes.of,
		d2c_instance_in(&work->instances, d2c_mapped(&work->new_ids, shape), unit));
}

static void retype(struct work *work, d2c_definition_list *definitions)
{
	for (size_t i = 0; i < definitions->count; i++) {
		struct d2c_definition *definition = &definitions->at[i];

		definition->type = type_in(work, definition->type, definition->unit);
	}
}

static bool run_steps(struct work *work, struct d2c_shapes *shapes, struct d2c_graph *graph)
{
	return order_shapes(shapes, graph, &work->new_ids) &&
	       d2c_clashes_resolve(&work->clashes, shapes, &work->new_ids, graph) &&
	       d2c_instantiate(&work->instances, &work->clashes) &&
	       minimise_instances(work, graph) && join_scopes(graph);
}

static bool end_work(struct work *work, bool ok, struct d2c_error *err)
{
	d2c_classes_free(&work->classes);
	d2c_instances_free(&work->instances);
	d2c_clashes_free(&work->clashes);
	free(work->new_ids.to);
	return (ok && !work->instances.failed) || d2c_fail_memory(err);
}

bool d2c_dedup(struct d2c_shapes *shapes, struct d2c_definitions *definitions,
	       struct d2c_graph *graph, struct d2c_error *err)
{
	struct work work = { 0 };
	bool ok;

	d2c_graph_init(graph, shapes->graph.names, shapes->graph.pointer_size);
	ok = run_steps(&work, shapes, graph);
	if (ok) {
		retype(&work, &definitions->functions);
		retype(&work, &definitions->variables);
		retype(&work, &definitions->inlined);
	}
	return end_work(&work, ok, err);
}

/* `holders` is by id: the last unit that was seen to hold the type, plus 1. */
static void find_shared(struct work *work, const struct d2c_shapes *shapes, const bool *is_stub,
			const struct d2c_graph *graph, uint32_t *holders, bool *is_shared)
{
	for (uint32_t unit = 0; unit < shapes->units.count; unit++) {
		struct d2c_unit_shapes held = shapes->units.at[unit];

		for (uint32_t w = 0; w < held.word_count; w++) {
			for (uint64_t bits = held.words[w].bits; bits; bits &= bits - 1) {
				d2c_id shape = 64 * held.words[w].index + __builtin_ctzll(bits);
				d2c_id id = type_in(work, shape, unit);

				if (is_stub[shape] &&
				    d2c_graph_type(graph, id)->kind != D2C_FORWARD)
					continue;
				is_shared[id] |= id && holders[id] && holders[id] != unit + 1;
				holders[id] = unit + 1;
			}
		}
	}
}

bool d2c_dedup_finding_shared(struct d2c_shapes *shapes, struct d2c_graph *graph, bool **is_shared,
			      struct d2c_error *err)
{
	bool *is_stub = calloc(d2c_graph_end(&shapes->graph), sizeof(*is_stub));
	uint32_t *holders = NULL;
	struct work work = { 0 };
	bool ok;

	*is_shared = NULL;
	d2c_graph_init(graph, shapes->graph.names, shapes->graph.pointer_size);
	for (d2c_id id = 1; is_stub && id < d2c_graph_end(&shapes->graph); id++)
		is_stub[id] = d2c_graph_type(&shapes->graph, id)->kind == D2C_FORWARD;
	if (is_stub && run_steps(&work, shapes, graph)) {
		holders = calloc(d2c_graph_end(graph), sizeof(*holders));
		*is_shared = calloc(d2c_graph_end(graph), sizeof(**is_shared));
	}
	ok = holders && *is_shared;
	if (ok)
		find_shared(&work, shapes, is_stub, graph, holders, *is_shared);
	free(holders);
	free(is_stub);
	return end_work(&work, ok, err);
}
