/*
 * What is known of a process's memory, from a core file and raw dumps.
 *
 * - Every range is of some size, and lies within the 32-bit address space.
 * - A byte that no range holds is unknown, never zero. A zeroed memory knows nothing.
 */
#pragma once

#include "object/contents.h"
#include "object/object.h"
#include "support/array.h"

struct d2c_memory_range {
	uint32_t address;
	struct d2c_bytes bytes;
};

struct d2c_memory {
	D2C_ARRAY(struct d2c_memory_range) ranges; /* where they overlap, the first counts */
	bool big_endian;
	bool has_r9; /* the core has registers; this is the first thread's */
	uint32_t r9;
	/* Private. */
	struct d2c_object *core;
	D2C_ARRAY(struct d2c_contents) dumps;
};

/* At most one core. */
bool d2c_memory_add_core(struct d2c_memory *memory, const char *path, struct d2c_error *err);
bool d2c_memory_add_dump(struct d2c_memory *memory, uint32_t address, const char *path,
			 struct d2c_error *err);
/* The bytes must outlive the memory. */
bool d2c_memory_add_bytes(struct d2c_memory *memory, uint32_t address, struct d2c_bytes bytes,
			  struct d2c_error *err);
void d2c_memory_free(struct d2c_memory *memory);

/* These two are false unless every byte is known. */
bool d2c_memory_read(const struct d2c_memory *memory, uint64_t address, uint8_t *out, size_t size);
bool d2c_memory_words(const struct d2c_memory *memory, uint64_t address, uint32_t *words,
		      size_t count);
