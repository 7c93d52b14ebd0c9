#include "format/ctf_family/kinds.h"

#include <string.h>

#define KINDS(PAIR)                          \
	PAIR(D2C_OPAQUE, D2C_CTF_UNKNOWN)    \
	PAIR(D2C_INT, D2C_CTF_INTEGER)       \
	PAIR(D2C_FLOAT, D2C_CTF_FLOAT)       \
	PAIR(D2C_POINTER, D2C_CTF_POINTER)   \
	PAIR(D2C_ARRAY, D2C_CTF_ARRAY)       \
	PAIR(D2C_PROTO, D2C_CTF_FUNCTION)    \
	PAIR(D2C_STRUCT, D2C_CTF_STRUCT)     \
	PAIR(D2C_UNION, D2C_CTF_UNION)       \
	PAIR(D2C_ENUM, D2C_CTF_ENUM)         \
	PAIR(D2C_FORWARD, D2C_CTF_FORWARD)   \
	PAIR(D2C_TYPEDEF, D2C_CTF_TYPEDEF)   \
	PAIR(D2C_VOLATILE, D2C_CTF_VOLATILE) \
	PAIR(D2C_CONST, D2C_CTF_CONST)       \
	PAIR(D2C_RESTRICT, D2C_CTF_RESTRICT)
#define BY_GRAPH_KIND(graph_kind, ctf_kind) [graph_kind] = (ctf_kind),
#define BY_CTF_KIND(graph_kind, ctf_kind) [ctf_kind] = (graph_kind),

enum d2c_ctf_kind d2c_ctf_kind_from_graph(unsigned kind)
{
	static const uint8_t kinds[D2C_KIND_COUNT] = { KINDS(BY_GRAPH_KIND) };

	return kinds[kind];
}

enum d2c_kind d2c_ctf_kind_to_graph(enum d2c_ctf_kind kind)
{
	static const uint8_t kinds[D2C_CTF_KIND_COUNT] = { KINDS(BY_CTF_KIND) };

	return kinds[kind];
}

enum d2c_kind d2c_ctf_declared_kind(uint32_t stored)
{
	return stored == D2C_CTF_UNION || stored == D2C_CTF_ENUM ? d2c_ctf_kind_to_graph(stored)
								 : D2C_STRUCT;
}

/* By class, then single, double and long precision. */
static const uint8_t float_encodings[][3] = {
	[D2C_FLOAT_REAL] = { D2C_CTF_SINGLE, D2C_CTF_DOUBLE, D2C_CTF_LONG_DOUBLE },
	[D2C_FLOAT_COMPLEX] = { D2C_CTF_COMPLEX, D2C_CTF_DOUBLE_COMPLEX, D2C_CTF_LONG_COMPLEX },
	[D2C_FLOAT_IMAGINARY] = { D2C_CTF_IMAGINARY, D2C_CTF_DOUBLE_IMAGINARY,
				  D2C_CTF_LONG_IMAGINARY },
	[D2C_FLOAT_INTERVAL] = { D2C_CTF_INTERVAL, D2C_CTF_DOUBLE_INTERVAL, D2C_CTF_LONG_INTERVAL },
};

unsigned d2c_ctf_float_encoding(unsigned float_class, uint64_t size)
{
	uint64_t parts =
		float_class == D2C_FLOAT_COMPLEX || float_class == D2C_FLOAT_INTERVAL ? 2 : 1;

	if (float_class >= D2C_COUNT_OF(float_encodings))
		return 0;
	if (size == 4 * parts)
		return float_encodings[float_class][0];
	if (size == 8 * parts)
		return float_encodings[float_class][1];
	return size == 12 * parts || size == 16 * parts ? float_encodings[float_class][2] : 0;
}

static enum d2c_float_class class_of_float(unsigned encoding)
{
	for (unsigned i = 0; i < D2C_COUNT_OF(float_encodings); i++)
		if (memchr(float_encodings[i], (int)encoding, sizeof(float_encodings[i])))
			return i;
	return D2C_FLOAT_REAL;
}

struct d2c_type d2c_ctf_fields_to_graph(const struct d2c_ctf_type *stored)
{
	uint32_t bits = D2C_INT_DETAIL(stored->bits, stored->bit_offset);
	struct d2c_type type = { .size = stored->size, .item_count = stored->item_count };

	if (stored->kind == D2C_CTF_SLICE)
		return (struct d2c_type){ .kind = D2C_TYPEDEF, .detail = bits };
	type.kind = d2c_ctf_kind_to_graph(stored->kind);
	if (type.kind == D2C_INT) {
		type.flags = stored->encoding & D2C_CTF_INTEGER_FLAGS;
		type.detail = bits;
	} else if (type.kind == D2C_FLOAT) {
		type.detail = class_of_float(stored->encoding);
	} else if (type.kind == D2C_ENUM) {
		type.flags = D2C_SIGNED;
	} else if (type.kind == D2C_FORWARD) {
		type.detail = d2c_ctf_declared_kind(stored->ref);
	} else if (type.kind == D2C_ARRAY) {
		type.size = stored->element_count;
		type.item_count = 1;
	}
	return type;
}

bool d2c_ctf_is_named(enum d2c_ctf_kind kind)
{
	return kind == D2C_CTF_INTEGER || kind == D2C_CTF_FLOAT ||
	       (kind >= D2C_CTF_STRUCT && kind <= D2C_CTF_TYPEDEF);
}

void d2c_ctf_recognise_declared_enum(struct d2c_type *type)
{
	if (type->kind == D2C_ENUM && type->name && !type->item_count &&
	    type->size == D2C_CTF_DECLARED_ENUM_SIZE)
		*type = (struct d2c_type){ .kind = D2C_FORWARD,
					   .name = type->name,
					   .detail = D2C_ENUM };
}

uint32_t d2c_ctf_pack_encoding(const struct d2c_type *type)
{
	if (type->kind == D2C_FLOAT)
		return d2c_ctf_float_encoding(type->detail, type->size) << 24 |
		       8 * (uint32_t)type->size;
	return (uint32_t)(type->flags & D2C_CTF_INTEGER_FLAGS) << 24 | (type->detail & 0xffffff);
}

const char *d2c_ctf_width_suffix(const char *name)
{
	const char *colon = strrchr(name, ':');

	return colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")] ? colon : NULL;
}
