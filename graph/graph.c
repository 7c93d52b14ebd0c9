#include "graph/graph.h"

#include "graph/integers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_RECORDS (UINT32_MAX / 4)

void d2c_graph_init(struct d2c_graph *graph, struct d2c_names *names, unsigned pointer_size)
{
	*graph = (struct d2c_graph){ .names = names,
				     .first = 1,
				     .pointer_size = (uint8_t)pointer_size };
}

void d2c_graph_init_child(struct d2c_graph *graph, struct d2c_names *names,
			  const struct d2c_graph *parent)
{
	d2c_graph_init(graph, names, parent->pointer_size);
	graph->parent = parent;
	graph->first = d2c_graph_end(parent);
}

void d2c_graph_free(struct d2c_graph *graph)
{
	free(graph->types.at);
	free(graph->items.at);
	d2c_graph_init(graph, graph->names, graph->pointer_size);
}

bool d2c_graph_reserve(struct d2c_graph *graph, size_t types, size_t items)
{
	if (types <= MAX_RECORDS - graph->types.count &&
	    items <= MAX_RECORDS - graph->items.count &&
	    D2C_RESERVE(&graph->types, graph->types.count + types) &&
	    D2C_RESERVE(&graph->items, graph->items.count + items))
		return true;
	graph->failed = true;
	return false;
}

d2c_id d2c_graph_add(struct d2c_graph *graph, const struct d2c_type *type,
		     const struct d2c_item *items)
{
	size_t count = type->item_count;
	struct d2c_type *added;

	if (!d2c_graph_reserve(graph, 1, count))
		return 0;
	added = &graph->types.at[graph->types.count++];
	*added = *type;
	added->first_item = (uint32_t)graph->items.count;
	if (count && items)
		memcpy(graph->items.at + graph->items.count, items, count * sizeof(*items));
	else if (count)
		memset(graph->items.at + graph->items.count, 0, count * sizeof(*items));
	graph->items.count += count;
	return d2c_graph_end(graph) - 1;
}

bool d2c_graph_ok(const struct d2c_graph *graph, struct d2c_error *err)
{
	return (!graph->failed && !graph->names->failed) || d2c_fail_memory(err);
}

d2c_id d2c_graph_unalias(const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type;

	while (type = d2c_graph_type(graph, id), d2c_is_alias(type->kind))
		id = type->ref;
	return id;
}

static uint64_t saturated_product(uint64_t a, uint64_t b)
{
	uint64_t product;

	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

uint64_t d2c_graph_size_of(const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);
	uint64_t elements = 1;

	while (d2c_is_alias(type->kind) || type->kind == D2C_ARRAY || type->kind == D2C_VAR) {
		if (type->kind == D2C_ARRAY)
			elements = saturated_product(elements, type->size);
		type = d2c_graph_type(graph, type->ref);
	}
	return saturated_product(elements,
				 type->kind == D2C_POINTER ? graph->pointer_size : type->size);
}

unsigned d2c_graph_implied_pointer_size(const struct d2c_graph *graph)
{
	unsigned size = 0;

	for (size_t i = 0; i < graph->types.count && size != 8; i++) {
		const struct d2c_type *type = &graph->types.at[i];

		if (type->kind == D2C_INT)
			size = d2c_pointer_size_beside(d2c_graph_text(graph, type->name),
						       type->size, size);
	}
	return size;
}

struct d2c_type d2c_odd_pointer(struct d2c_names *names, uint64_t size)
{
	char name[32];

	snprintf(name, sizeof(name), "pointer%" PRIu64, 8 * size);
	return (struct d2c_type){ D2C_OPAQUE, .name = d2c_names_add(names, name), .size = size };
}

bool d2c_graph_nests_arrays(const struct d2c_graph *graph, d2c_id from)
{
	for (d2c_id id = from; id < d2c_graph_end(graph); id++) {
		const struct d2c_type *type = d2c_graph_type(graph, id);

		if (type->kind == D2C_ARRAY && d2c_graph_type(graph, type->ref)->kind == D2C_ARRAY)
			return true;
	}
	return false;
}

const char *d2c_kind_name(unsigned kind)
{
	static const char *const names[D2C_KIND_COUNT] = {
		[D2C_VOID] = "void",
		[D2C_INT] = "integer",
		[D2C_FLOAT] = "float",
		[D2C_OPAQUE] = "opaque type",
		[D2C_POINTER] = "pointer",
		[D2C_ARRAY] = "array",
		[D2C_STRUCT] = "struct",
		[D2C_UNION] = "union",
		[D2C_ENUM] = "enum",
		[D2C_FORWARD] = "forward",
		[D2C_TYPEDEF] = "typedef",
		[D2C_CONST] = "const",
		[D2C_VOLATILE] = "volatile",
		[D2C_RESTRICT] = "restrict",
		[D2C_PROTO] = "prototype",
		[D2C_TYPE_TAG] = "type tag",
		[D2C_DECL_TAG] = "declaration tag",
		[D2C_FUNC] = "function",
		[D2C_VAR] = "variable",
		[D2C_SECTION] = "section",
		[D2C_LOCATION] = "location",
		[D2C_ARGUMENTS] = "list of locations",
		[D2C_SITES] = "list of inline sites",
	};

	return kind < D2C_KIND_COUNT ? names[kind] : "unknown kind";
}
