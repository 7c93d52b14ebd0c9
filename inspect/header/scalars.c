#include "inspect/header/scalars.h"

#include "graph/integers.h"

#include <string.h>

enum {
	MAX_VECTOR_SIZE = 1 << 16
};

static const char *integer_spelling(const struct d2c_graph *graph, const struct d2c_type *type)
{
	const char *name = d2c_graph_text(graph, type->name);

	if (type->size && d2c_usual_integer_size(name, graph->pointer_size) == type->size)
		return name;
	if (type->size == 1 && (type->flags & D2C_BOOL))
		return "_Bool";
	if (type->size > 2 * (uint64_t)graph->pointer_size)
		return NULL;
	if (type->size == 4 && graph->pointer_size == 2)
		return type->flags & D2C_SIGNED ? "long" : "unsigned long";
	return d2c_integer_name(type->size, type->flags & D2C_SIGNED);
}

static const char *float_spelling(const struct d2c_graph *graph, const struct d2c_type *type)
{
	const char *name = d2c_graph_text(graph, type->name);
	bool is_complex = type->detail == D2C_FLOAT_COMPLEX;
	uint64_t part = type->size / (is_complex ? 2 : 1);

	if (strstr(name, "Decimal") || (type->detail != D2C_FLOAT_REAL && !is_complex))
		return NULL;
	if (part == 4)
		return is_complex ? "_Complex float" : "float";
	/* A 16-bit machine's `double` may have either size. */
	if (part == 8 && !(graph->pointer_size == 2 && strstr(name, "long double")))
		return is_complex ? "_Complex double" : "double";
	if (part >= 8 && strstr(name, "long double"))
		return is_complex ? "_Complex long double" : "long double";
	return NULL;
}

const char *d2c_builtin_spelling(const struct d2c_graph *graph, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(graph, id);

	if (type->kind == D2C_FLOAT)
		return float_spelling(graph, type);
	return type->kind == D2C_INT || type->kind == D2C_ENUM ? integer_spelling(graph, type)
							       : NULL;
}

const char *d2c_vector_element(const struct d2c_catalog *catalog, d2c_id id)
{
	const struct d2c_type *type = d2c_graph_type(catalog->graph, id);
	const struct d2c_type *element = d2c_bare_type(catalog, type->ref);
	uint64_t size = catalog->entries[id].size;
	const char *spelling;

	if (type->kind != D2C_ARRAY || !size || size > MAX_VECTOR_SIZE || (size & (size - 1)))
		return NULL;
	if (element->kind != D2C_INT &&
	    (element->kind != D2C_FLOAT || element->detail != D2C_FLOAT_REAL))
		return NULL;
	spelling = d2c_builtin_spelling(catalog->graph, catalog->entries[type->ref].bare);
	return spelling && strcmp(spelling, "_Bool") != 0 ? spelling : "unsigned char";
}

bool d2c_is_plain_enum(const struct d2c_type *type)
{
	return type->kind == D2C_ENUM && type->item_count &&
	       (type->size == 1 || type->size == 2 || type->size == 4 || type->size == 8);
}
