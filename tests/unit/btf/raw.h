/* BTF spelled word by word, with no help from the code under test. */
#pragma once

#include "btf/view.h"
#include "support/array.h"
#include "support/buffer.h"

#include <linux/btf.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define HEADER_SIZE 24
#define STRINGS "\0int\0a\0b\0a$b\0.data\0\001"
enum {
	NAME_INT = 1,
	NAME_A = 5,
	NAME_B = 7,
	NAME_DOLLAR = 9,
	NAME_DATA = 13,
	NAME_CONTROL = 19,
};

#define HEAD(kind, name, vlen, size_or_type) (name), BTF_KIND_##kind << 24 | (vlen), (size_or_type)
/* Goes with vlen. */
#define KIND_FLAG 0x80000000U
#define WORDS(...) { __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t)

struct raw_types {
	uint32_t words[32];
	size_t count;
};

/* Type 1 is int, and the given types follow it. */
static inline struct d2c_buffer raw_btf(const struct raw_types *types, bool big_endian)
{
	static const uint32_t integer[] = { HEAD(INT, NAME_INT, 0, 4), BTF_INT_SIGNED << 24 | 32 };
	size_t size = sizeof(integer) + types->count * sizeof(uint32_t);
	size_t header[] = { HEADER_SIZE, 0, size, size, sizeof(STRINGS) };
	struct d2c_buffer out = { .big_endian = big_endian };

	d2c_put_uint(&out, 2, BTF_MAGIC);
	d2c_put_bytes(&out, "\1", 2);
	for (size_t i = 0; i < D2C_COUNT_OF(header); i++)
		d2c_put_uint(&out, 4, header[i]);
	for (size_t i = 0; i < D2C_COUNT_OF(integer); i++)
		d2c_put_uint(&out, 4, integer[i]);
	for (size_t i = 0; i < types->count; i++)
		d2c_put_uint(&out, 4, types->words[i]);
	d2c_put_bytes(&out, STRINGS, sizeof(STRINGS));
	return out;
}
