/*
 * The records of the type graph, in no format's terms.
 *
 * Fields that a kind does not use are zero, so records are compared and hashed field by field.
 * The edges of every kind are `ref` and each item's `type`; id 0 is void.
 */
#pragma once

#include "graph/names.h"

typedef uint32_t d2c_id;
typedef D2C_ARRAY(d2c_id) d2c_id_list;

/* Ids, or 0, that are held outside a graph. Every pass that renumbers the graph rewrites them. */
struct d2c_roots {
	d2c_id *at;
	size_t count;
};

enum d2c_kind {
	D2C_VOID,
	D2C_INT,      /* name, size, `detail` bits wide; flags SIGNED, CHAR, BOOL */
	D2C_FLOAT,    /* name, size, `detail` an enum d2c_float_class */
	D2C_OPAQUE,   /* name, size: a type of which C can say only how large it is */
	D2C_POINTER,  /* ref */
	D2C_ARRAY,    /* `size` elements of type ref; once lowered, one item with the index type */
	D2C_STRUCT,   /* name, size, members; flag PARTIAL */
	D2C_UNION,    /* as a struct */
	D2C_ENUM,     /* name, size, enumerators; flag SIGNED if the underlying type is */
	D2C_FORWARD,  /* name, `detail` the kind declared: D2C_STRUCT, D2C_UNION or D2C_ENUM */
	D2C_TYPEDEF,  /* name, ref */
	D2C_CONST,    /* ref */
	D2C_VOLATILE, /* ref */
	D2C_RESTRICT, /* ref */
	D2C_PROTO,    /* returns ref; parameters, "..." a last one of type 0; flags below */
	D2C_TYPE_TAG, /* name is the tag's text; ref; flag ATTRIBUTE */
	D2C_DECL_TAG, /* name is the tag's text; on ref, or its item `detail` - 1; flag ATTRIBUTE */
	D2C_FUNC,     /* name, ref a prototype, `detail` an enum d2c_linkage */
	D2C_VAR,      /* name, ref, `detail` an enum d2c_linkage */
	D2C_SECTION,  /* name, size, entries whose type is a variable */
	/* Inline sites; see sites.h. */
	D2C_LOCATION,  /* an argument's `size`, `detail` of enum d2c_location_flag, words */
	D2C_ARGUMENTS, /* an item for each parameter: its location, or 0 if that is unknown */
	D2C_SITES,     /* name, the sites of one section */
	D2C_KIND_COUNT,
};

enum d2c_type_flag {
	D2C_SIGNED = 1 << 0,
	D2C_CHAR = 1 << 1,
	D2C_BOOL = 1 << 2,
	/* The size is right if known, but members or enumerators that C cannot say are left out. */
	D2C_PARTIAL = 1 << 3,
	/* A prototype that belongs to a function's definition. No type refers to it, and it is
	 * written only for a symbol that uses it. */
	D2C_SIGNATURE = 1 << 4,
	/* `int (*)()`: the only parameter is "...". */
	D2C_UNPROTOTYPED = 1 << 5,
	/* A tag that is a compiler attribute, such as address_space(1). */
	D2C_ATTRIBUTE = 1 << 6,
	/* In a lowered or stored graph: the record's own flag, BTF's kind_flag on a struct or
	 * CTF's non-root mark. */
	D2C_FORMAT_FLAG = 1 << 7,
	/* Among shapes only: a definition in a function or anonymous namespace, or its stub. */
	D2C_LOCAL = 1 << 8,
	/* A forward whose name a function defines for itself: it never becomes a definition. */
	D2C_UNBOUND = 1 << 9,
	/* A forward that only its own unit could have defined, so that no namesake is its type. */
	D2C_PRIVATE = 1 << 10,
};

enum d2c_float_class {
	D2C_FLOAT_REAL,
	D2C_FLOAT_COMPLEX,
	D2C_FLOAT_IMAGINARY,
	D2C_FLOAT_INTERVAL,
};

enum d2c_linkage {
	D2C_STATIC,
	D2C_GLOBAL,
	D2C_EXTERN,
};

/* A stored integer may start some bits into its bytes; that count lies above the width. */
#define D2C_INT_DETAIL(bits, shift) ((uint32_t)(shift) << 16 | (uint32_t)(bits))
#define D2C_INT_BITS(detail) ((detail) & 0xffff)
#define D2C_INT_SHIFT(detail) ((detail) >> 16)

struct d2c_type {
	uint16_t kind;
	uint16_t flags;
	d2c_name name;
	d2c_id ref;
	uint32_t detail;
	uint64_t size;
	uint32_t item_count;
	uint32_t first_item; /* where the items lie in their graph; no part of the identity */
};

/* A member, enumerator, parameter or section entry. */
struct d2c_item {
	d2c_name name;
	d2c_id type;
	uint64_t value; /* an enumerator's is sign-extended if the enum is signed */
};

/* A member's value: its offset in bits, and its width if it is a bit-field. */
#define D2C_MAX_MEMBER_OFFSET ((UINT64_C(1) << 48) - 1)
#define D2C_MAX_MEMBER_WIDTH 0xffff

static inline uint64_t d2c_member_value(uint64_t bit_offset, uint32_t width)
{
	return (uint64_t)width << 48 | bit_offset;
}

static inline uint64_t d2c_member_offset(const struct d2c_item *member)
{
	return member->value & D2C_MAX_MEMBER_OFFSET;
}

static inline uint32_t d2c_member_width(const struct d2c_item *member)
{
	return (uint32_t)(member->value >> 48);
}

/* A section entry's value: its offset and size in bytes. */
static inline uint64_t d2c_entry_value(uint32_t offset, uint32_t size)
{
	return (uint64_t)size << 32 | offset;
}

static inline uint32_t d2c_entry_offset(const struct d2c_item *entry)
{
	return (uint32_t)entry->value;
}

static inline uint32_t d2c_entry_size(const struct d2c_item *entry)
{
	return (uint32_t)(entry->value >> 32);
}

static inline bool d2c_is_symbol(unsigned kind)
{
	return kind == D2C_FUNC || kind == D2C_VAR;
}

/* The kinds that describe inline sites, and no type. */
static inline bool d2c_is_about_sites(unsigned kind)
{
	return kind == D2C_LOCATION || kind == D2C_ARGUMENTS || kind == D2C_SITES;
}

static inline bool d2c_is_aggregate(unsigned kind)
{
	return kind == D2C_STRUCT || kind == D2C_UNION;
}

/* The kinds that a forward can declare. */
static inline bool d2c_is_declarable(unsigned kind)
{
	return d2c_is_aggregate(kind) || kind == D2C_ENUM;
}

/* For a forward, the kind that it declares; for any other type, its own. */
static inline unsigned d2c_declared_kind(const struct d2c_type *type)
{
	return type->kind == D2C_FORWARD ? type->detail : type->kind;
}

static inline bool d2c_is_qualifier(unsigned kind)
{
	return kind == D2C_CONST || kind == D2C_VOLATILE || kind == D2C_RESTRICT;
}

/* The kinds that have the layout of the type they refer to. */
static inline bool d2c_is_alias(unsigned kind)
{
	return d2c_is_qualifier(kind) || kind == D2C_TYPEDEF || kind == D2C_TYPE_TAG;
}
