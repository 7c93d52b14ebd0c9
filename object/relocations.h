/* A view in place of the records of an SHT_REL or SHT_RELA section. It owns nothing. */
#pragma once

#include "object/object.h"

struct d2c_relocation {
	uint64_t offset;
	int64_t addend; /* 0 in SHT_REL, where the place itself holds it */
	uint32_t symbol;
	uint32_t type; /* MIPS64 has three in one record: the first is the lowest byte */
};

struct d2c_relocations {
	const struct d2c_object *object;
	const uint8_t *entries;
	size_t count;
	bool has_addends;
};

bool d2c_relocations_open(const struct d2c_object *object, const struct d2c_section *section,
			  struct d2c_relocations *out, struct d2c_error *err);
/* `index` is below table->count. The record's offset and symbol are not checked. */
struct d2c_relocation d2c_relocations_get(const struct d2c_relocations *table, size_t index);
