/* The kinds and records that Sun's CTF and GNU's have in common, however each stores them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum d2c_ctf_kind {
	D2C_CTF_UNKNOWN, /* a hole among the ids, or a function without a type */
	D2C_CTF_INTEGER,
	D2C_CTF_FLOAT,
	D2C_CTF_POINTER,
	D2C_CTF_ARRAY,
	D2C_CTF_FUNCTION,
	D2C_CTF_STRUCT,
	D2C_CTF_UNION,
	D2C_CTF_ENUM,
	D2C_CTF_FORWARD,
	D2C_CTF_TYPEDEF,
	D2C_CTF_VOLATILE,
	D2C_CTF_CONST,
	D2C_CTF_RESTRICT,
	D2C_CTF_KIND_COUNT,
	D2C_CTF_SLICE = D2C_CTF_KIND_COUNT, /* only GNU has it */
};

enum d2c_ctf_integer_flag {
	D2C_CTF_SIGNED = 1 << 0,
	D2C_CTF_CHAR = 1 << 1,
	D2C_CTF_BOOL = 1 << 2,
};

enum d2c_ctf_float_encoding {
	D2C_CTF_SINGLE = 1,
	D2C_CTF_DOUBLE,
	D2C_CTF_COMPLEX,
	D2C_CTF_DOUBLE_COMPLEX,
	D2C_CTF_LONG_COMPLEX,
	D2C_CTF_LONG_DOUBLE,
	D2C_CTF_INTERVAL,
	D2C_CTF_DOUBLE_INTERVAL,
	D2C_CTF_LONG_INTERVAL,
	D2C_CTF_IMAGINARY,
	D2C_CTF_DOUBLE_IMAGINARY,
	D2C_CTF_LONG_IMAGINARY,
};

/* A type, or a function's entry, which is of kind FUNCTION or UNKNOWN and has no name. */
struct d2c_ctf_type {
	enum d2c_ctf_kind kind;
	bool is_root;
	uint32_t name;
	uint32_t ref;  /* the target, element or result; in a forward, the kind declared or 0 */
	uint64_t size; /* of an integer, float, struct, union or enum */
	uint32_t encoding, bit_offset, bits; /* of an integer, float or slice */
	uint32_t index_type, element_count;  /* of an array */
	uint32_t item_count;		     /* members, enumerators or arguments; else 0 */
	const uint8_t *items;		     /* private */
};

/* `word` is the one that follows an integer or float. */
static inline void d2c_ctf_unpack_encoding(struct d2c_ctf_type *type, uint32_t word)
{
	type->encoding = word >> 24;
	type->bit_offset = word >> 16 & 0xff;
	type->bits = word & 0xffff;
}

struct d2c_ctf_item {
	uint32_t name, type; /* an argument has no name, an enumerator no type */
	uint64_t value;	     /* a member's offset in bits; an enumerator's value, sign-extended */
};
