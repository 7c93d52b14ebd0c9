/* The definitions and forwards that share the name of a struct, union or enum. */
#pragma once

#include "graph/graph.h"
#include "support/map.h"

struct d2c_namesakes {
	d2c_id forward, definition; /* the first of each that was added, or 0 */
	uint32_t definition_count;
};

/* A zeroed index is empty. */
struct d2c_namesake_index {
	struct d2c_map numbers;
	D2C_ARRAY(struct d2c_namesakes) list;
};

static inline bool d2c_is_named_definition(const struct d2c_type *type)
{
	return d2c_is_declarable(type->kind) && type->name;
}

/* The same for a forward as for the definitions it may stand for; 0 for all other types. */
static inline uint64_t d2c_declared_name(const struct d2c_type *type)
{
	uint64_t scope = type->flags & D2C_LOCAL ? type->flags & (D2C_LOCAL | D2C_PRIVATE) : 0;

	if (d2c_is_named_definition(type))
		return (scope | type->kind) << 32 | type->name;
	if (type->kind == D2C_FORWARD && type->name)
		return (scope | type->detail) << 32 | type->name;
	return 0;
}

/* The type has a declared name. False without memory. */
bool d2c_namesakes_add(struct d2c_namesake_index *index, const struct d2c_type *type, d2c_id id);
/* Adds every type of the graph and its parent that has one. False without memory. */
bool d2c_namesakes_add_graph(struct d2c_namesake_index *index, const struct d2c_graph *graph);
/* All zero if nothing of the type's declared name was added. */
struct d2c_namesakes d2c_namesakes_of(const struct d2c_namesake_index *index,
				      const struct d2c_type *type);
void d2c_namesake_index_free(struct d2c_namesake_index *index);
