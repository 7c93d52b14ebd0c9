#include "dedup/namesakes.h"

#include <stdlib.h>

bool d2c_namesakes_add(struct d2c_namesake_index *index, const struct d2c_type *type, d2c_id id)
{
	uint32_t *number = d2c_map_slot(&index->numbers, d2c_declared_name(type));
	struct d2c_namesakes *namesakes;

	if (!number)
		return false;
	if (!*number) {
		if (!D2C_PUSH(&index->list, (struct d2c_namesakes){ 0 }))
			return false;
		*number = (uint32_t)index->list.count;
	}
	namesakes = &index->list.at[*number - 1];
	if (type->kind != D2C_FORWARD) {
		if (namesakes->definition_count++ == 0)
			namesakes->definition = id;
	} else if (!namesakes->forward) {
		namesakes->forward = id;
	}
	return true;
}

bool d2c_namesakes_add_graph(struct d2c_namesake_index *index, const struct d2c_graph *graph)
{
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if (d2c_declared_name(type) && !d2c_namesakes_add(index, type, id))
			return false;
	}
	return true;
}

struct d2c_namesakes d2c_namesakes_of(const struct d2c_namesake_index *index,
				      const struct d2c_type *type)
{
	uint32_t number = d2c_map_get(&index->numbers, d2c_declared_name(type));

	return number ? index->list.at[number - 1] : (struct d2c_namesakes){ 0 };
}

void d2c_namesake_index_free(struct d2c_namesake_index *index)
{
	d2c_map_free(&index->numbers);
	free(index->list.at);
	*index = (struct d2c_namesake_index){ 0 };
}
