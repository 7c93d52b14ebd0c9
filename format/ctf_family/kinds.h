/* How the graph's kinds and base types are said in CTF, for both directions. */
#pragma once

#include "format/ctf_family/records.h"
#include "graph/type.h"

/* An integer's flags are the same bits in the graph and in CTF. */
#define D2C_CTF_INTEGER_FLAGS (D2C_SIGNED | D2C_CHAR | D2C_BOOL)
_Static_assert((int)D2C_SIGNED == D2C_CTF_SIGNED && (int)D2C_CHAR == D2C_CTF_CHAR &&
		       (int)D2C_BOOL == D2C_CTF_BOOL,
	       "integer flags are copied");

/* In a lowered graph a slice is a nameless typedef, with a `detail` as an integer has. */
static inline bool d2c_ctf_is_slice(const struct d2c_type *type)
{
	return type->kind == D2C_TYPEDEF && type->detail;
}

/* illumos declares an enum as one of this size without enumerators. */
#define D2C_CTF_DECLARED_ENUM_SIZE 4

/* D2C_CTF_UNKNOWN for a kind that CTF lacks, and D2C_OPAQUE for that. */
enum d2c_ctf_kind d2c_ctf_kind_from_graph(unsigned kind);
enum d2c_kind d2c_ctf_kind_to_graph(enum d2c_ctf_kind kind);

/* The record in the graph's terms, without its name and edges. */
struct d2c_type d2c_ctf_fields_to_graph(const struct d2c_ctf_type *stored);
/* Whether a record of that kind keeps its name in the graph. */
bool d2c_ctf_is_named(enum d2c_ctf_kind kind);

/* What a forward declares. FreeBSD stores 0, which is taken for a struct. */
enum d2c_kind d2c_ctf_declared_kind(uint32_t stored);
/* Turns the record into a forward if it is an enum that a reader would take for one. */
void d2c_ctf_recognise_declared_enum(struct d2c_type *type);

/* 0 if CTF has no float of that class and size. */
unsigned d2c_ctf_float_encoding(unsigned float_class, uint64_t size);
/* The word that follows an integer or float. */
uint32_t d2c_ctf_pack_encoding(const struct d2c_type *type);

/* Where the ":3" of "unsigned int:3" starts; NULL if the name has no such ending. */
const char *d2c_ctf_width_suffix(const char *name);
