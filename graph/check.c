/* Checks that a graph built from untrusted input can be walked without care. */
#include "graph/id_map.h"

#include <stdlib.h>

enum visit {
	UNSEEN,
	OPEN,
	DONE,
};

struct frame {
	d2c_id id;
	uint32_t next_edge; /* 0 is `ref`, then come the items */
};

/* Every cycle has an edge that does not lead down; the types with such an edge are listed. */
static bool check_edges(const struct d2c_graph *graph, d2c_id *suspects, struct d2c_error *err)
{
	const struct d2c_type *type = graph->types.at;
	const struct d2c_item *items = graph->items.at;
	d2c_id end = d2c_graph_end(graph);

	for (d2c_id id = graph->first; id < end; id++, type++) {
		d2c_id highest = type->ref;

		for (uint32_t i = 0; i < type->item_count; i++)
			highest = D2C_MAX(highest, items[type->first_item + i].type);
		if (highest >= end)
			return d2c_fail(err, "%s %u '%s' refers to type %u, which does not exist",
					d2c_kind_name(type->kind), id,
					d2c_graph_text(graph, type->name), highest);
		if (highest >= id && !d2c_is_declarable(type->kind))
			*suspects++ = id;
	}
	*suspects = 0;
	return true;
}

/* A type on a cycle that is reached from `root` without entering a member; else 0. */
static d2c_id find_cycle(const struct d2c_graph *graph, d2c_id root, uint8_t *visits,
			 struct frame *stack)
{
	size_t depth = 0;

	stack[depth++] = (struct frame){ root, 0 };
	visits[root - graph->first] = OPEN;
	while (depth > 0) {
		struct frame *top = &stack[depth - 1];
		const struct d2c_type *type = d2c_graph_type(graph, top->id);
		uint32_t edge = top->next_edge++;
		d2c_id next;

		if (d2c_is_declarable(type->kind) || edge > type->item_count) {
			visits[top->id - graph->first] = DONE;
			depth--;
			continue;
		}
		next = d2c_edge(type, d2c_graph_items(graph, top->id), edge);
		if (next < graph->first || visits[next - graph->first] == DONE)
			continue;
		if (visits[next - graph->first] == OPEN)
			return next;
		visits[next - graph->first] = OPEN;
		stack[depth++] = (struct frame){ next, 0 };
	}
	return 0;
}

static bool check_cycles(const struct d2c_graph *graph, const d2c_id *suspects,
			 struct d2c_error *err)
{
	uint8_t *visits = calloc(graph->types.count + 1, sizeof(*visits));
	struct frame *stack = malloc((graph->types.count + 1) * sizeof(*stack));
	bool ok = (visits && stack) || d2c_fail_memory(err);

	for (; ok && *suspects; suspects++) {
		d2c_id looping = visits[*suspects - graph->first]
					 ? 0
					 : find_cycle(graph, *suspects, visits, stack);
		const struct d2c_type *type = d2c_graph_type(graph, looping);

		if (looping)
			ok = d2c_fail(err, "%s '%s' is defined in terms of itself",
				      d2c_kind_name(type->kind), d2c_graph_text(graph, type->name));
	}
	free(visits);
	free(stack);
	return ok;
}

bool d2c_graph_check(const struct d2c_graph *graph, struct d2c_error *err)
{
	d2c_id *suspects = malloc((graph->types.count + 1) * sizeof(*suspects));
	bool ok = (suspects || d2c_fail_memory(err)) && check_edges(graph, suspects, err) &&
		  check_cycles(graph, suspects, err);

	free(suspects);
	return ok;
}
