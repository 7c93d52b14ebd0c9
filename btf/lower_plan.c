/* Decides which neutral types get a record, and moves type tags to where the kernel wants them. */
#include "btf/lowering.h"
#include "graph/chains.h"

#include <stdlib.h>

/* The kernel follows no longer run of tags, qualifiers and typedefs. */
#define MAX_TAGS 32

/* Returns whether the graph has type tags. */
static bool find_uses(const struct d2c_graph *neutral, uint8_t *roles)
{
	bool has_tags = false;

	for (d2c_id id = 1; id < d2c_graph_end(neutral); id++) {
		const struct d2c_type *type = d2c_graph_type(neutral, id);

		roles[type->ref] |= type->kind == D2C_ARRAY ? D2C_BTF_ELEMENT : D2C_BTF_USED;
		has_tags |= type->kind == D2C_TYPE_TAG;
		for (uint32_t i = 0; i < type->item_count; i++)
			roles[neutral->items.at[type->first_item + i].type] |= D2C_BTF_USED;
	}
	return has_tags;
}

static bool is_kept(const struct d2c_btf_lowering *lowering, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(lowering->neutral, id);

	switch (type->kind) {
	case D2C_TYPE_TAG:
	case D2C_DECL_TAG:
		return false;
	case D2C_PROTO:
		return !(type->flags & D2C_SIGNATURE) || lowering->roles[id];
	case D2C_ARRAY:
		return !lowering->options->flatten_arrays || lowering->roles[id] != D2C_BTF_ELEMENT;
	default:
		return true;
	}
}

static bool is_written_tag(const struct d2c_btf_lowering *lowering, const struct d2c_type *type)
{
	return type->kind == D2C_TYPE_TAG && type->name &&
	       (!lowering->options->no_type_tags || type->flags & D2C_ATTRIBUTE);
}

static void follow_alias(struct d2c_btf_lowering *lowering, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(lowering->neutral, id);

	lowering->unaliased[id] = d2c_btf_unalias(lowering, type->ref);
	if (!lowering->first_tag)
		return;
	lowering->first_tag[id] =
		is_written_tag(lowering, type) ? id : lowering->first_tag[type->ref];
	if (type->kind == D2C_TYPE_TAG)
		lowering->untagged[id] = lowering->untagged[type->ref];
}

struct d2c_btf_extent d2c_btf_extent(const struct d2c_btf_lowering *lowering, d2c_id id)
{
	const struct d2c_type *array = d2c_graph_type(lowering->neutral, id);
	uint32_t number = d2c_map_get(&lowering->extent_numbers, id);

	return number ? lowering->extents.at[number - 1]
		      : (struct d2c_btf_extent){ array->ref, array->size };
}

static bool flatten(struct d2c_btf_lowering *lowering, d2c_id id)
{
	const struct d2c_type *array = d2c_graph_type(lowering->neutral, id);
	struct d2c_btf_extent extent;

	if (d2c_graph_type(lowering->neutral, array->ref)->kind != D2C_ARRAY)
		return true;
	extent = d2c_btf_extent(lowering, array->ref);
	if (__builtin_mul_overflow(extent.length, array->size, &extent.length))
		extent.length = UINT64_MAX;
	return D2C_PUSH(&lowering->extents, extent) &&
	       d2c_map_set(&lowering->extent_numbers, id, (uint32_t)lowering->extents.count);
}

static bool follow_chains(struct d2c_btf_lowering *lowering)
{
	d2c_id *order = d2c_graph_chain_order(lowering->neutral);
	bool ok = order;

	for (size_t i = 0; ok && order[i]; i++) {
		bool is_array = d2c_graph_type(lowering->neutral, order[i])->kind == D2C_ARRAY;

		if (is_array && lowering->options->flatten_arrays)
			ok = flatten(lowering, order[i]);
		else if (!is_array)
			follow_alias(lowering, order[i]);
	}
	free(order);
	return ok;
}

bool d2c_btf_plan(struct d2c_btf_lowering *lowering)
{
	const struct d2c_graph *neutral = lowering->neutral;
	d2c_id end = d2c_graph_end(neutral), next = 1;

	lowering->roles = calloc(end, sizeof(*lowering->roles));
	lowering->untagged = calloc(end, sizeof(*lowering->untagged));
	lowering->unaliased = calloc(end, sizeof(*lowering->unaliased));
	if (!lowering->roles || !lowering->untagged || !lowering->unaliased)
		return false;
	if (find_uses(neutral, lowering->roles)) {
		lowering->first_tag = calloc(end, sizeof(*lowering->first_tag));
		lowering->tagged = calloc(end, sizeof(*lowering->tagged));
		if (!lowering->first_tag || !lowering->tagged)
			return false;
	}
	for (d2c_id id = 1; id < end; id++) {
		if (is_kept(lowering, id)) {
			lowering->roles[id] |= D2C_BTF_KEPT;
			lowering->untagged[id] = next++;
		}
	}
	lowering->extras.first = next;
	return follow_chains(lowering);
}

void d2c_btf_free_plan(struct d2c_btf_lowering *lowering)
{
	free(lowering->roles);
	free(lowering->unaliased);
	free(lowering->untagged);
	free(lowering->tagged);
	free(lowering->first_tag);
	free(lowering->extents.at);
	d2c_map_free(&lowering->extent_numbers);
}

d2c_id d2c_btf_add_tags(struct d2c_btf_lowering *lowering, d2c_id id)
{
	const struct d2c_type *tags[MAX_TAGS];
	d2c_id tag = lowering->first_tag[id], result = lowering->untagged[id];
	size_t count = 0;

	if (lowering->tagged[id])
		return lowering->tagged[id];
	for (; tag && count < MAX_TAGS; tag = lowering->first_tag[tags[count++]->ref])
		tags[count] = d2c_graph_type(lowering->neutral, tag);
	if (tag)
		d2c_btf_lose(lowering, "types cut to 32 type tags", tag, 0);
	while (count > 0) {
		struct d2c_type record = *tags[--count];

		record.ref = result;
		result = d2c_graph_add(&lowering->extras, &record, NULL);
	}
	return lowering->tagged[id] = result;
}
