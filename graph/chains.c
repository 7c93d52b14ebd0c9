#include "graph/chains.h"

#include <stdlib.h>

d2c_id *d2c_graph_chain_order(const struct d2c_graph *graph)
{
	d2c_id end = d2c_graph_end(graph);
	d2c_id *order = malloc(end * sizeof(*order));
	bool *seen = calloc(end, sizeof(*seen));
	size_t count = 0;

	if (!order || !seen) {
		free(order);
		free(seen);
		return NULL;
	}
	for (d2c_id start = 1; start < end; start++) {
		/* The chain waits, reversed, at the end of the array. */
		size_t top = end;

		for (d2c_id id = start; !seen[id] && d2c_is_link(d2c_graph_type(graph, id)->kind);
		     id = d2c_graph_type(graph, id)->ref) {
			seen[id] = true;
			order[--top] = id;
		}
		while (top < end)
			order[count++] = order[top++];
	}
	order[count] = 0;
	free(seen);
	return order;
}

d2c_id *d2c_graph_unalias_all(const struct d2c_graph *graph)
{
	d2c_id end = d2c_graph_end(graph);
	d2c_id *unaliased = malloc(end * sizeof(*unaliased));

	for (d2c_id id = 0; unaliased && id < end; id++)
		unaliased[id] = id;
	for (d2c_id start = 1; unaliased && start < end; start++) {
		d2c_id base = start;

		/* A link that has been settled leads straight to the end. */
		while (d2c_is_alias(d2c_graph_type(graph, base)->kind))
			base = unaliased[base] != base ? unaliased[base]
						       : d2c_graph_type(graph, base)->ref;
		for (d2c_id id = start; id != base && unaliased[id] == id;
		     id = d2c_graph_type(graph, id)->ref)
			unaliased[id] = base;
	}
	return unaliased;
}
