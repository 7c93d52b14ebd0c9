/* The constants of GNU's CTF, version 3, as binutils' libctf reads it. */
#pragma once

#include "format/ctf_family/records.h"

/* SHT_PROGBITS without flags or a link. */
#define D2C_GNU_SECTION ".ctf"

enum {
	D2C_GNU_MAGIC = 0xdff2,
	D2C_GNU_VERSION = 3,
	D2C_GNU_VERSION_BYTE = 4, /* which stands for that */
	D2C_GNU_HEADER_SIZE = 52,
	D2C_GNU_FLAGS_AT = 3,
	D2C_GNU_OFFSETS_AT = 16, /* of the parts; then the size of the strings */
};

enum d2c_gnu_flag {
	D2C_GNU_COMPRESSED = 0x1,
	D2C_GNU_FUNCTIONS_ARE_IDS = 0x2,
	D2C_GNU_SORTED = 0x4,	    /* both indexes, by name */
	D2C_GNU_DYNAMIC = 0x8,	    /* the ELF symbols are those of .dynsym */
	D2C_GNU_ARRAYS_AS_C = 0x10, /* without it, they may nest either way */
	D2C_GNU_KNOWN_FLAGS = 0x1f,
};

/* In the order of the body. */
enum d2c_gnu_part {
	D2C_GNU_LABELS,
	D2C_GNU_OBJECTS,
	D2C_GNU_FUNCTIONS,
	D2C_GNU_OBJECT_INDEX,
	D2C_GNU_FUNCTION_INDEX,
	D2C_GNU_VARIABLES,
	D2C_GNU_TYPES,
	D2C_GNU_STRINGS,
	D2C_GNU_PART_COUNT,
};

#define D2C_GNU_KIND_SHIFT 26
#define D2C_GNU_ROOT (UINT32_C(1) << 25)
#define D2C_GNU_MAX_COUNT UINT32_C(0xffffff)
/* Set in a child's own ids. */
#define D2C_GNU_CHILD UINT32_C(0x80000000)
/* In a string reference: the offset is into the strings of the ELF symbol table. */
#define D2C_GNU_EXTERNAL UINT32_C(0x80000000)
/* In place of a size: 64 bits of it follow. */
#define D2C_GNU_LONG_SIZE UINT32_MAX
/* From this size on, a struct has 64-bit member offsets. */
#define D2C_GNU_LONG_MEMBERS (UINT32_C(1) << 29)
/* Our own limit on a dictionary before compression. */
#define D2C_GNU_MAX_SIZE (UINT32_C(1) << 30)

/* An archive is little-endian on every target, and all its numbers have 64 bits. */
#define D2C_GNU_ARCHIVE_MAGIC UINT64_C(0x8b47f2a4d7623eeb)

enum {
	D2C_GNU_MODEL_AT = 8,
	D2C_GNU_ILP32 = 1,
	D2C_GNU_LP64 = 2,
	D2C_GNU_ARCHIVE_HEADER_SIZE = 40,
	D2C_GNU_ARCHIVE_ENTRY_SIZE = 16,
};
