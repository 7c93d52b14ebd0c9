#include "dedup/instances.h"

#include <stdlib.h>

/* Edges are changed last, since until then each shape is the pattern for its further instances. */
struct patch {
	d2c_id instance;
	uint32_t edge;
	d2c_id target;
};

typedef D2C_ARRAY(struct patch) patch_list;

static uint32_t *meaning_of(const struct d2c_instances *instances, d2c_id stub)
{
	return &instances->meaning[instances->clashes->ambiguous_number[stub]];
}

static d2c_id copy_shape(struct d2c_graph *graph, d2c_id shape)
{
	struct d2c_type type = *d2c_graph_type(graph, shape);

	/* With the room made first, the items do not move while they are copied. */
	if (!d2c_graph_reserve(graph, 1, type.item_count))
		return 0;
	return d2c_graph_add(graph, &type, d2c_graph_items(graph, shape));
}

static d2c_id add_instance(struct d2c_instances *instances, d2c_id shape)
{
	bool *used = &instances->used[instances->clashes->ambiguous_number[shape]];
	d2c_id id = *used ? copy_shape(instances->clashes->graph, shape) : shape;

	*used = true;
	instances->failed |= !id || !D2C_PUSH(&instances->of_row, id);
	return id;
}

/* The shape's instance under the present meanings, which is added if it is new. */
static d2c_id instance_by_row(struct d2c_instances *instances,
			      const struct d2c_ambiguous *ambiguous)
{
	size_t width = ambiguous->cited.count + 1;
	uint32_t *row, number;

	row = instances->failed ? NULL : d2c_rows_draft(&instances->rows, width);
	if (!row) {
		instances->failed = true;
		return 0;
	}
	row[0] = ambiguous->shape;
	for (size_t cell = 1; cell < width; cell++)
		row[cell] = *meaning_of(instances, ambiguous->cited.at[cell - 1]);
	number = d2c_rows_add(&instances->rows, width);
	if (number > instances->of_row.count)
		return add_instance(instances, ambiguous->shape);
	return instances->of_row.at[number - 1];
}

/* A stub or a hub stands for the variant that it means. */
static d2c_id instance_of(struct d2c_instances *instances, const struct d2c_ambiguous *ambiguous)
{
	uint32_t variant = *meaning_of(instances, ambiguous->shape);

	return variant ? instances->of_variant.at[variant] : instance_by_row(instances, ambiguous);
}

d2c_id d2c_instance_in(struct d2c_instances *instances, d2c_id shape, uint32_t unit)
{
	const struct d2c_clashes *clashes = instances->clashes;
	const struct d2c_ambiguous *ambiguous = d2c_ambiguous(clashes, shape);

	if (!ambiguous)
		return shape;
	if (ambiguous->is_divisible)
		return instances->of_variant.at[d2c_meaning_in(clashes, shape, unit)];
	for (size_t i = 0; i < ambiguous->cited.count; i++)
		*meaning_of(instances, ambiguous->cited.at[i]) =
			d2c_meaning_in(clashes, ambiguous->cited.at[i], unit);
	return instance_of(instances, ambiguous);
}

static void instantiate_variants(struct d2c_instances *instances)
{
	const struct d2c_clashes *clashes = instances->clashes;

	for (size_t number = 1; number < clashes->variants.count; number++) {
		const struct d2c_variant *variant = &clashes->variants.at[number];
		const struct d2c_ambiguous *divisible = d2c_ambiguous(clashes, variant->shape);

		for (size_t i = 0; i < divisible->cited.count; i++)
			*meaning_of(instances, divisible->cited.at[i]) =
				variant->choices[i].variant;
		instances->of_variant.at[number] = instance_by_row(instances, divisible);
	}
}

static void instantiate_others(struct d2c_instances *instances)
{
	const struct d2c_clashes *clashes = instances->clashes;

	for (size_t i = 0; i < clashes->ambiguous.count; i++) {
		const struct d2c_ambiguous *ambiguous = &clashes->ambiguous.at[i];
		struct d2c_occurrence_list units = clashes->units.of[ambiguous->shape];

		for (uint32_t j = 0; !ambiguous->is_divisible && j < units.count; j++)
			d2c_instance_in(instances, ambiguous->shape, units.at[j].unit);
	}
}

/* Finds the instances that one leads to, which may be new. */
static void follow_edges(struct d2c_instances *instances, uint32_t number, patch_list *patches)
{
	const struct d2c_clashes *clashes = instances->clashes;
	const uint32_t *row = d2c_row(&instances->rows, number);
	const struct d2c_ambiguous *ambiguous = d2c_ambiguous(clashes, row[0]);
	struct d2c_type type = *d2c_graph_type(clashes->graph, ambiguous->shape);

	for (size_t i = 0; i < ambiguous->cited.count; i++)
		*meaning_of(instances, ambiguous->cited.at[i]) = row[i + 1];
	for (uint32_t edge = 0; edge <= type.item_count; edge++) {
		const struct d2c_item *items = d2c_graph_items(clashes->graph, ambiguous->shape);
		const struct d2c_ambiguous *target =
			d2c_ambiguous(clashes, d2c_edge(&type, items, edge));
		struct patch patch = { instances->of_row.at[number - 1], edge, 0 };

		if (!target)
			continue;
		patch.target = instance_of(instances, target);
		instances->failed |= !D2C_PUSH(patches, patch);
	}
}

static void apply_patch(struct d2c_graph *graph, const struct patch *patch)
{
	struct d2c_type *type = &graph->types.at[patch->instance - graph->first];

	if (patch->edge)
		graph->items.at[type->first_item + patch->edge - 1].type = patch->target;
	else
		type->ref = patch->target;
}

bool d2c_instantiate(struct d2c_instances *instances, struct d2c_clashes *clashes)
{
	patch_list patches = { 0 };

	*instances = (struct d2c_instances){
		.clashes = clashes,
		.used = calloc(clashes->ambiguous.count + 1, sizeof(*instances->used)),
		.meaning = calloc(clashes->ambiguous.count + 1, sizeof(*instances->meaning)),
	};
	if (!instances->used || !instances->meaning ||
	    !D2C_EXTEND(&instances->of_variant, clashes->variants.count))
		return false;
	instantiate_variants(instances);
	instantiate_others(instances);
	for (uint32_t number = 1; !instances->failed && number <= instances->of_row.count; number++)
		follow_edges(instances, number, &patches);
	for (size_t i = 0; !instances->failed && i < patches.count; i++)
		apply_patch(clashes->graph, &patches.at[i]);
	free(patches.at);
	return !instances->failed;
}

void d2c_instances_free(struct d2c_instances *instances)
{
	d2c_rows_free(&instances->rows);
	free(instances->of_row.at);
	free(instances->of_variant.at);
	free(instances->used);
	free(instances->meaning);
}
