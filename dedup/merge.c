#include "dedup/merge.h"

#include "dedup/classes.h"
#include "dedup/dedup.h"

#include <stdlib.h>

/* Does for a graph what the scan does for a unit of DWARF. */
struct cutter {
	struct d2c_shapes *shapes;
	const struct d2c_graph *graph;
	uint32_t unit;
	struct d2c_namesake_index namesakes;
	struct d2c_id_map targets; /* by id: the shape that an edge to it leads to */
	struct d2c_shape_set held;
	struct d2c_map owners; /* the set of their shapes */
	D2C_ARRAY(struct d2c_item) items;
	bool failed;
};

static d2c_name import_name(const struct cutter *c, d2c_name name)
{
	const struct d2c_names *from = c->graph->names;
	struct d2c_names *to = c->shapes->graph.names;
	struct d2c_name_entry entry;

	if (from == to || from == to->base || (from->base == to->base && name < from->first))
		return name;
	entry = d2c_names_entry(from, name);
	return d2c_names_add_bytes(to, entry.text, entry.length);
}

/* The type in the shapes' terms; its items are left in `c->items`. */
static struct d2c_type import_record(struct cutter *c, d2c_id id)
{
	struct d2c_type type = *d2c_graph_type(c->graph, id);
	const struct d2c_item *items = d2c_graph_items(c->graph, id);

	if (!D2C_RESERVE(&c->items, type.item_count)) {
		c->failed = true;
		type.item_count = 0;
	}
	type.name = import_name(c, type.name);
	type.ref = d2c_mapped(&c->targets, type.ref);
	for (uint32_t i = 0; i < type.item_count; i++)
		c->items.at[i] =
			(struct d2c_item){ import_name(c, items[i].name),
					   d2c_mapped(&c->targets, items[i].type), items[i].value };
	return type;
}

static d2c_id hold(struct cutter *c, d2c_id shape)
{
	if (shape && d2c_shape_set_reserve(&c->held, shape))
		d2c_shape_set_add(&c->held, shape);
	else
		c->failed = true;
	return shape;
}

/* A type's own shape is seen just after its stub. */
static uint64_t seen_at(const struct cutter *c, d2c_id id, bool is_stub)
{
	return (uint64_t)c->unit << 32 | (2 * id + !is_stub);
}

static d2c_id intern(void *context, d2c_id id)
{
	struct cutter *c = context;
	struct d2c_type type = import_record(c, id);

	return hold(c, d2c_shapes_intern(c->shapes, &type, c->items.at, seen_at(c, id, false)));
}

static d2c_id intern_stub(struct cutter *c, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(c->graph, id);
	struct d2c_type stub = { .kind = D2C_FORWARD,
				 .name = import_name(c, type->name),
				 .detail = d2c_declared_kind(type) };

	return hold(c, d2c_shapes_intern(c->shapes, &stub, NULL, seen_at(c, id, true)));
}

static bool owns_its_name(const struct cutter *c, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(c->graph, id);
	struct d2c_namesakes namesakes;

	if (!d2c_is_named_definition(type))
		return false;
	namesakes = d2c_namesakes_of(&c->namesakes, type);
	if (id != namesakes.definition || !namesakes.forward)
		return id == namesakes.definition;
	return namesakes.definition_count == 1 &&
	       !(d2c_graph_type(c->graph, namesakes.forward)->flags & D2C_UNBOUND);
}

/* Storage is left undecided, so that it gets an id of its own as a knot does. */
static void cut_edges(struct cutter *c)
{
	for (d2c_id id = 1; id < c->targets.end; id++) {
		const struct d2c_type *type = d2c_graph_type(c->graph, id);

		if ((type->kind == D2C_FORWARD && type->name) || owns_its_name(c, id))
			d2c_id_map_set(&c->targets, id, intern_stub(c, id));
		else if (d2c_is_storage(type->kind))
			d2c_id_map_set(&c->targets, id, D2C_UNDECIDED);
	}
}

static void add_knots(struct cutter *c)
{
	d2c_id first_knot = d2c_graph_end(&c->shapes->graph);

	for (d2c_id id = 1; id < c->targets.end; id++)
		if (d2c_mapped(&c->targets, id) == D2C_UNDECIDED)
			d2c_id_map_set(
				&c->targets, id,
				hold(c, d2c_shapes_open_knot(c->shapes, seen_at(c, id, false))));
	for (d2c_id id = 1; id < c->targets.end; id++) {
		d2c_id knot = d2c_mapped(&c->targets, id);
		struct d2c_type type;

		if (knot < first_knot)
			continue;
		type = import_record(c, id);
		c->failed |= !d2c_shapes_tie_knot(c->shapes, knot, &type, c->items.at);
	}
}

/* An owner is the first of its name, so its shape is known before any equal one comes. */
static void add_definitions(struct cutter *c)
{
	for (d2c_id id = 1; id < c->targets.end; id++) {
		d2c_id shape = d2c_mapped(&c->targets, id);

		if (owns_its_name(c, id))
			c->failed |= !d2c_map_set(&c->owners, intern(c, id), true);
		else if (d2c_is_named_definition(d2c_graph_type(c->graph, id)) &&
			 !d2c_map_get(&c->owners, shape))
			c->failed |= !D2C_PUSH(&c->held.apart, shape);
	}
}

bool d2c_add_as_unit(struct d2c_shapes *shapes, uint32_t unit, const struct d2c_merge_input *input)
{
	struct cutter c = { .shapes = shapes, .graph = input->graph, .unit = unit };
	bool ok = D2C_EXTEND(&shapes->units, (size_t)unit + 1) &&
		  d2c_id_map_init(&c.targets, 1, d2c_graph_end(c.graph)) &&
		  d2c_namesakes_add_graph(&c.namesakes, c.graph);

	if (ok) {
		cut_edges(&c);
		ok = d2c_decide_bottom_up(c.graph, &c.targets, intern, &c);
	}
	if (ok) {
		add_knots(&c);
		add_definitions(&c);
		d2c_id_map_apply(&c.targets, input->roots);
		ok = !c.failed && !shapes->graph.names->failed &&
		     d2c_shape_set_store(&c.held, &shapes->units.at[unit], &shapes->unit_memory);
	}
	d2c_namesake_index_free(&c.namesakes);
	d2c_shape_set_free(&c.held);
	d2c_map_free(&c.owners);
	free(c.targets.to);
	free(c.items.at);
	return ok;
}

/* The roots travel through deduplication as the types of nameless variables. */
static bool add_inputs(const struct d2c_merge_input *inputs, size_t input_count,
		       struct d2c_shapes *shapes, d2c_definition_list *roots)
{
	for (uint32_t unit = 0; unit < input_count; unit++) {
		if (!d2c_add_as_unit(shapes, unit, &inputs[unit]))
			return false;
		for (size_t i = 0; i < inputs[unit].roots.count; i++)
			if (!D2C_PUSH(roots,
				      (struct d2c_definition){ .type = inputs[unit].roots.at[i],
							       .unit = unit }))
				return false;
	}
	return true;
}

bool d2c_merge(const struct d2c_merge_input *inputs, size_t input_count, struct d2c_graph *merged,
	       struct d2c_error *err)
{
	struct d2c_definitions roots = { 0 };
	struct d2c_shapes shapes;
	size_t next = 0;
	bool ok;

	d2c_shapes_init(&shapes, merged->names, merged->pointer_size);
	d2c_graph_free(merged);
	ok = (add_inputs(inputs, input_count, &shapes, &roots.variables) || d2c_fail_memory(err)) &&
	     d2c_dedup(&shapes, &roots, merged, err);
	for (size_t unit = 0; ok && unit < input_count; unit++)
		for (size_t i = 0; i < inputs[unit].roots.count; i++)
			inputs[unit].roots.at[i] = roots.variables.at[next++].type;
	d2c_definitions_free(&roots);
	d2c_shapes_free(&shapes);
	return ok;
}
