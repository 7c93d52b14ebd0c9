/* The constants of CTF, as illumos (version 2) and FreeBSD (versions 2 and 3) define it. */
#pragma once

#include "format/ctf_family/records.h"

/* SHT_PROGBITS without flags, aligned to 4, and linked to the symbol table that it indexes. */
#define D2C_CTF_SECTION ".SUNW_ctf"

enum {
	D2C_CTF_MAGIC = 0xcff1,
	D2C_CTF_HEADER_SIZE = 36,
	D2C_CTF_LABEL_SIZE = 8,
	D2C_CTF_COMPRESSED = 0x01, /* the header's only flag */
};

/* Places in the header. */
enum {
	D2C_CTF_FLAGS_AT = 3,
	D2C_CTF_OFFSETS_AT = 12, /* of labels, objects, functions, types and strings */
	D2C_CTF_STRINGS_SIZE_AT = 32,
};

/* Our own limit on a container before compression, which bounds what one can inflate to. */
#define D2C_CTF_MAX_SIZE (UINT32_C(1) << 30)

/* In a string reference: the offset is into the strings of the ELF symbol table. */
#define D2C_CTF_EXTERNAL_STRING UINT32_C(0x80000000)

/* All that differs between the versions. */
struct d2c_ctf_layout {
	uint8_t word_size; /* of an id, an info word, a short size and a short member offset */
	uint8_t kind_shift;
	uint32_t root_bit;
	uint32_t max_count;    /* of members, enumerators or arguments; also their mask */
	uint32_t child_bit;    /* set in a child's own ids; also one more than a parent's highest */
	uint32_t long_size;    /* in place of a size: 64 bits of it follow */
	uint32_t long_members; /* from this size on, a struct has 64-bit member offsets */
};

/* `version` is 2 or 3. */
static inline struct d2c_ctf_layout d2c_ctf_layout(unsigned version)
{
	if (version == 2)
		return (struct d2c_ctf_layout){ 2, 11, 1U << 10, 0x3ff, 0x8000, 0xffff, 8192 };
	return (struct d2c_ctf_layout){
		4, 26, 1U << 25, 0xffffff, 0x80000000, 0xffffffff, 1U << 29
	};
}
