/* <elf.h>, and what a C library's copy of it may lack. */
#pragma once

#include "support/bytes.h"

#include <elf.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif
#ifndef EM_LOONGARCH
#define EM_LOONGARCH 258
#endif
#ifndef SHT_CREL
#define SHT_CREL 0x40000014
#endif
#ifndef SHF_GNU_RETAIN
#define SHF_GNU_RETAIN (1 << 21)
#endif

static inline bool d2c_is_elf(struct d2c_bytes bytes)
{
	return bytes.size >= SELFMAG && memcmp(bytes.data, ELFMAG, SELFMAG) == 0;
}
