/* Most of a kernel's conversion is waiting for memory, so loops ask for it ahead of its use. */
#pragma once

#include <stddef.h>

#define D2C_CACHE_LINE 64

/* gcc drops the calls to a function that only prefetches, unless it seems to have an effect. */
static inline void d2c_prefetch(const void *address)
{
	__builtin_prefetch(address);
	__asm__ volatile("");
}

/* For a record of at most a line's size, which may still straddle two. */
#define D2C_PREFETCH_WHOLE(record) d2c_prefetch_ends(record, sizeof(*(record)))

static inline void d2c_prefetch_ends(const void *start, size_t size)
{
	d2c_prefetch(start);
	d2c_prefetch((const char *)start + size - 1);
}

/* The lines may reach past the end of what `start` points into. */
static inline void d2c_prefetch_lines(const void *start, size_t count)
{
	for (size_t line = 0; line < count; line++)
		d2c_prefetch((const char *)start + D2C_CACHE_LINE * line);
}
