/* The fields of ELF records, in an object's class and byte order. Nothing here checks bounds. */
#pragma once

#include "object/object.h"

/* `record` is the name of an <elf.h> type without its prefix: Sym, Shdr, ... */
#define D2C_ELF_SIZE(object, record) \
	((object)->is_64_bit ? sizeof(Elf64_##record) : sizeof(Elf32_##record))

#define D2C_ELF_FIELD(type, at, field) (at) + offsetof(type, field), sizeof(((type *)0)->field)

#define D2C_ELF_GET(object, at, record, field)                                              \
	((object)->is_64_bit                                                                \
		 ? d2c_load(D2C_ELF_FIELD(Elf64_##record, at, field), (object)->big_endian) \
		 : d2c_load(D2C_ELF_FIELD(Elf32_##record, at, field), (object)->big_endian))

#define D2C_ELF_SET(object, at, record, field, value)                                     \
	((object)->is_64_bit ? d2c_store(D2C_ELF_FIELD(Elf64_##record, at, field), value, \
					 (object)->big_endian)                            \
			     : d2c_store(D2C_ELF_FIELD(Elf32_##record, at, field), value, \
					 (object)->big_endian))
