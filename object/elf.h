/* <elf.h>, and what a C library's copy of it may lack. */
#pragma once

#include "object/elf_numbers.h"
#include "support/bytes.h"

static inline bool d2c_is_elf(struct d2c_bytes bytes)
{
	return bytes.size >= SELFMAG && memcmp(bytes.data, ELFMAG, SELFMAG) == 0;
}
