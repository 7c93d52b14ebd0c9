#include "support/arena.h"

#include "support/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
	/*
	 * Blocks start small, since each member of an archive has arenas of its own. They double,
	 * since each malloc() may wait for another thread's page fault.
	 */
	SMALLEST_BLOCK = 512,
	LARGEST_BLOCK = 256 * 1024,
	ALIGNMENT = 8,
};

struct d2c_arena_block {
	struct d2c_arena_block *previous;
	_Alignas(ALIGNMENT) char bytes[];
};

static char *take(struct d2c_arena *arena, size_t size, size_t padding)
{
	char *start;

	if (size > SIZE_MAX / 2)
		return NULL;
	if (!arena->next || size + padding > arena->left) {
		size_t usual = D2C_MIN(SMALLEST_BLOCK + arena->total, (size_t)LARGEST_BLOCK);
		size_t room = D2C_MAX(size, usual);
		struct d2c_arena_block *block = malloc(sizeof(*block) + room);

		if (!block)
			return NULL;
		block->previous = arena->blocks;
		*arena = (struct d2c_arena){ block, block->bytes, room, arena->total + room };
		padding = 0;
	}
	start = arena->next + padding;
	arena->next = start + size;
	arena->left -= size + padding;
	return start;
}

void d2c_arena_reserve(struct d2c_arena *arena, size_t size)
{
	if (take(arena, size, 0)) {
		arena->next -= size;
		arena->left += size;
	}
}

void *d2c_arena_alloc(struct d2c_arena *arena, size_t size)
{
	return take(arena, size, -(uintptr_t)arena->next % ALIGNMENT);
}

char *d2c_arena_copy_text(struct d2c_arena *arena, const char *text, size_t length)
{
	char *copy = take(arena, length + 1, 0);

	if (copy) {
		memcpy(copy, text, length);
		copy[length] = '\0';
	}
	return copy;
}

void d2c_arena_absorb(struct d2c_arena *arena, struct d2c_arena *other)
{
	struct d2c_arena_block **oldest = &other->blocks;

	while (*oldest)
		oldest = &(*oldest)->previous;
	*oldest = arena->blocks;
	arena->blocks = other->blocks;
	*other = (struct d2c_arena){ 0 };
}

void d2c_arena_free(struct d2c_arena *arena)
{
	while (arena->blocks) {
		struct d2c_arena_block *block = arena->blocks;

		arena->blocks = block->previous;
		free(block);
	}
	*arena = (struct d2c_arena){ 0 };
}
