#include "graph/arrays.h"

#include <stdlib.h>

/* Bounds the records that a few bytes of input can ask for. */
#define MAX_DIMENSIONS 64

/* What an outermost array becomes, once no other needs what it was. */
struct outermost {
	d2c_id id, elements;
	uint64_t length;
};

static bool is_array(const struct d2c_graph *graph, d2c_id id)
{
	return d2c_graph_type(graph, id)->kind == D2C_ARRAY;
}

static bool reverse(struct d2c_graph *graph, struct outermost *array, struct d2c_error *err)
{
	struct d2c_item index = { 0 };
	d2c_id dimensions[MAX_DIMENSIONS];
	size_t count = 0;

	for (array->elements = array->id; is_array(graph, array->elements);
	     array->elements = d2c_graph_type(graph, array->elements)->ref) {
		if (count == MAX_DIMENSIONS)
			return d2c_fail(err, "cannot reverse an array of over %d dimensions",
					MAX_DIMENSIONS);
		dimensions[count++] = array->elements;
	}
	for (size_t i = 0; i + 1 < count; i++) {
		struct d2c_type inner = *d2c_graph_type(graph, dimensions[i]);

		if (inner.item_count)
			index = *d2c_graph_items(graph, dimensions[i]);
		inner.ref = array->elements;
		array->elements = d2c_graph_add(graph, &inner, &index);
	}
	array->length = d2c_graph_type(graph, dimensions[count - 1])->size;
	return true;
}

bool d2c_graph_reverse_arrays(struct d2c_graph *graph, struct d2c_error *err)
{
	D2C_ARRAY(struct outermost) arrays = { 0 };
	d2c_id end = d2c_graph_end(graph);
	bool ok = true;

	for (d2c_id id = 1; ok && id < end; id++) {
		struct outermost array = { .id = id };

		if (is_array(graph, id) && is_array(graph, d2c_graph_type(graph, id)->ref))
			ok = reverse(graph, &array, err) &&
			     (D2C_PUSH(&arrays, array) || d2c_fail_memory(err));
	}
	for (size_t i = 0; ok && i < arrays.count; i++) {
		struct d2c_type *type = &graph->types.at[arrays.at[i].id - graph->first];

		type->ref = arrays.at[i].elements;
		type->size = arrays.at[i].length;
	}
	free(arrays.at);
	return ok && d2c_graph_ok(graph, err);
}
