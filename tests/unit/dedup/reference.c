#include "reference.h"

#include <stdlib.h>
#include <string.h>

struct walk {
	const struct d2c_graph *from, *to;
	enum forward_rule rule;
	bool *assumed; /* by pair */
};

static bool same_fields(const struct d2c_graph *from, d2c_id a, const struct d2c_graph *to,
			d2c_id b)
{
	const struct d2c_type *x = d2c_graph_type(from, a), *y = d2c_graph_type(to, b);
	bool same = x->kind == y->kind && x->flags == y->flags && x->name == y->name &&
		    x->detail == y->detail && x->size == y->size && x->item_count == y->item_count;

	for (uint32_t i = 0; same && i < x->item_count; i++)
		same = d2c_graph_items(from, a)[i].name == d2c_graph_items(to, b)[i].name &&
		       d2c_graph_items(from, a)[i].value == d2c_graph_items(to, b)[i].value;
	return same;
}

static bool same_classes(const struct d2c_graph *graph, const d2c_id *classes, d2c_id a, d2c_id b)
{
	bool same = classes[a] == classes[b] && classes[d2c_graph_type(graph, a)->ref] ==
							classes[d2c_graph_type(graph, b)->ref];

	for (uint32_t i = 0; same && i < d2c_graph_type(graph, a)->item_count; i++)
		same = classes[d2c_graph_items(graph, a)[i].type] ==
		       classes[d2c_graph_items(graph, b)[i].type];
	return same;
}

d2c_id *reference_classes(const struct d2c_graph *graph)
{
	d2c_id end = d2c_graph_end(graph);
	d2c_id *classes = calloc(end, sizeof(*classes)), *next = calloc(end, sizeof(*next));

	if (!classes || !next)
		abort();
	for (d2c_id id = 0; id < end; id++)
		while (!same_fields(graph, next[id], graph, id))
			next[id]++;
	do {
		memcpy(classes, next, end * sizeof(*classes));
		for (d2c_id id = 0; id < end; id++)
			while (!same_classes(graph, classes, next[id], id))
				next[id]++;
	} while (memcmp(classes, next, end * sizeof(*classes)) != 0);
	free(next);
	return classes;
}

static size_t count_duplicates_from(const struct d2c_graph *graph, d2c_id first)
{
	d2c_id *classes = reference_classes(graph);
	size_t count = 0;

	for (d2c_id id = first; id < d2c_graph_end(graph); id++)
		count += classes[id] != id;
	free(classes);
	return count;
}

size_t reference_count(const struct d2c_graph *graph)
{
	return d2c_graph_end(graph) - 1 - count_duplicates_from(graph, 1);
}

size_t reference_duplicates(const struct d2c_graph *graph)
{
	return count_duplicates_from(graph, graph->first);
}

bool reference_declares(const struct d2c_type *forward, const struct d2c_type *type)
{
	return forward->kind == D2C_FORWARD && forward->detail == type->kind &&
	       forward->name == type->name;
}

static bool agree(const struct walk *walk, d2c_id a, d2c_id b)
{
	const struct d2c_type *x = d2c_graph_type(walk->from, a), *y = d2c_graph_type(walk->to, b);
	bool *assumed = &walk->assumed[(size_t)a * d2c_graph_end(walk->to) + b];

	if (*assumed || (walk->rule != NO_FORWARD_MATCHES && reference_declares(x, y)) ||
	    (walk->rule == FORWARD_ON_EITHER_SIDE && reference_declares(y, x)))
		return true;
	*assumed = true;
	if (!same_fields(walk->from, a, walk->to, b) || !agree(walk, x->ref, y->ref))
		return false;
	for (uint32_t i = 0; i < x->item_count; i++)
		if (!agree(walk, d2c_graph_items(walk->from, a)[i].type,
			   d2c_graph_items(walk->to, b)[i].type))
			return false;
	return true;
}

bool reference_agree(const struct d2c_graph *from, d2c_id a, const struct d2c_graph *to, d2c_id b,
		     enum forward_rule rule)
{
	struct walk walk = { from, to, rule,
			     calloc((size_t)d2c_graph_end(from) * d2c_graph_end(to),
				    sizeof(bool)) };
	bool same;

	if (!walk.assumed)
		abort();
	same = agree(&walk, a, b);
	free(walk.assumed);
	return same;
}
