/*
 * Sorts the records by what they say themselves, and then, round by round, each run of equals by
 * the ranks of what they refer to.
 */
#include "inspect/header/order.h"

#include <stdlib.h>
#include <string.h>

/* Records that differ only further away than this stay in the order of their ids. */
enum {
	MAX_ROUNDS = 64
};

struct sorter {
	const struct d2c_graph *graph;
	uint32_t *ranks; /* by id: one more than where its run starts */
	bool by_edges;
};

struct entry {
	const struct sorter *sorter;
	const struct d2c_type *type;
	const char *name;
	d2c_id id;
	bool starts_run;
};

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static unsigned place_of_kind(unsigned kind)
{
	if (kind == D2C_ENUM)
		return 0;
	return kind == D2C_TYPEDEF ? 1 : 2 + kind;
}

static int compare_items(const struct d2c_graph *graph, d2c_id a, d2c_id b)
{
	const struct d2c_item *x = d2c_graph_items(graph, a), *y = d2c_graph_items(graph, b);
	int order = 0;

	for (uint32_t i = 0; !order && i < d2c_graph_type(graph, a)->item_count; i++)
		order = x[i].name == y[i].name ? compare_numbers(x[i].value, y[i].value)
					       : strcmp(d2c_graph_text(graph, x[i].name),
							d2c_graph_text(graph, y[i].name));
	return order;
}

static int compare_records(const struct entry *a, const struct entry *b)
{
	const struct d2c_type *x = a->type, *y = b->type;
	int order;

	if (x->kind != y->kind)
		return compare_numbers(place_of_kind(x->kind), place_of_kind(y->kind));
	if (!x->name != !y->name)
		return compare_numbers(x->name, y->name);
	order = a->name == b->name ? 0 : strcmp(a->name, b->name);
	order = order ? order : compare_numbers(y->size, x->size);
	order = order ? order : compare_numbers(y->item_count, x->item_count);
	order = order ? order : compare_numbers(x->detail, y->detail);
	order = order ? order : compare_numbers(x->flags, y->flags);
	return order ? order : compare_items(a->sorter->graph, a->id, b->id);
}

/* Of two records that are otherwise equal. */
static int compare_edges(const struct entry *a, const struct entry *b)
{
	const uint32_t *ranks = a->sorter->ranks;
	const struct d2c_item *x = d2c_graph_items(a->sorter->graph, a->id),
			      *y = d2c_graph_items(a->sorter->graph, b->id);
	int order = compare_numbers(ranks[a->type->ref], ranks[b->type->ref]);

	for (uint32_t i = 0; !order && i < a->type->item_count; i++)
		order = compare_numbers(ranks[x[i].type], ranks[y[i].type]);
	return order;
}

static int compare(const struct entry *a, const struct entry *b)
{
	return a->sorter->by_edges ? compare_edges(a, b) : compare_records(a, b);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = compare(a, b);

	return order ? order : compare_numbers(a->id, b->id);
}

/* Sorts one run and ranks its parts. Gives whether it has more than one. */
static bool split_run(const struct sorter *sorter, struct entry *entries, size_t start, size_t end)
{
	size_t part = start;

	qsort(entries + start, end - start, sizeof(*entries), compare_entries);
	for (size_t i = start; i < end; i++)
		entries[i].starts_run = i == start || compare(&entries[i - 1], &entries[i]) != 0;
	for (size_t i = start; i < end; i++) {
		if (entries[i].starts_run)
			part = i;
		sorter->ranks[entries[i].id] = (uint32_t)part + 1;
	}
	return part != start;
}

static bool split_runs(const struct sorter *sorter, struct entry *entries, size_t count)
{
	bool split = false;

	for (size_t start = 0, end = 1; end <= count; end++) {
		if (end < count && !entries[end].starts_run)
			continue;
		if (end - start > 1)
			split |= split_run(sorter, entries, start, end);
		start = end;
	}
	return split;
}

static struct entry make_entry(const struct sorter *sorter, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(sorter->graph, id);
	d2c_name name = type->name;

	if (!name && type->item_count && d2c_is_declarable(type->kind))
		name = d2c_graph_items(sorter->graph, id)->name;
	return (struct entry){ sorter, type, d2c_graph_text(sorter->graph, name), id, false };
}

bool d2c_sort_for_header(const struct d2c_graph *graph, d2c_id_list *ids)
{
	struct sorter sorter = { graph, calloc(d2c_graph_end(graph), sizeof(uint32_t)), false };
	struct entry *entries = calloc(ids->count + 1, sizeof(*entries));
	bool ok = sorter.ranks && entries;

	if (ok) {
		for (size_t i = 0; i < ids->count; i++)
			entries[i] = make_entry(&sorter, ids->at[i]);
		split_run(&sorter, entries, 0, ids->count);
		sorter.by_edges = true;
		for (unsigned round = 0; round < MAX_ROUNDS; round++)
			if (!split_runs(&sorter, entries, ids->count))
				break;
		for (size_t i = 0; i < ids->count; i++)
			ids->at[i] = entries[i].id;
	}
	free(sorter.ranks);
	free(entries);
	return ok;
}
