/* Memory that is given out piece by piece and freed all at once. A zeroed arena is empty. */
#pragma once

#include <stddef.h>

struct d2c_arena {
	struct d2c_arena_block *blocks;
	char *next;
	size_t left, total;
};

/* Uninitialised, aligned to 8 bytes, never moved. NULL without memory. */
void *d2c_arena_alloc(struct d2c_arena *arena, size_t size);
/* A NUL-terminated copy of `length` bytes. NULL without memory. */
char *d2c_arena_copy_text(struct d2c_arena *arena, const char *text, size_t length);
/* Makes all that `other` gave out the arena's, and leaves `other` empty. */
void d2c_arena_absorb(struct d2c_arena *arena, struct d2c_arena *other);
/* Makes room for so many bytes in one block, if there is the memory. */
void d2c_arena_reserve(struct d2c_arena *arena, size_t size);
/* Leaves the arena empty and usable. */
void d2c_arena_free(struct d2c_arena *arena);
