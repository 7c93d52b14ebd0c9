/*
 * A view of the records of an SHT_REL, SHT_RELA or SHT_CREL section. It owns nothing: the first two
 * are read in place, and the object keeps what is decoded from the third.
 */
#pragma once

#include "object/object.h"

struct d2c_relocation {
	uint64_t offset;
	int64_t addend; /* 0 in a table without addends, where the place itself holds it */
	uint32_t symbol;
	uint32_t type; /* MIPS64 has three in one record: the first is the lowest byte */
};

struct d2c_relocations {
	const struct d2c_object *object;
	const uint8_t *entries;
	const struct d2c_relocation *decoded; /* for SHT_CREL, instead of `entries` */
	size_t count;
	bool has_addends;
};

bool d2c_relocations_open(const struct d2c_object *object, const struct d2c_section *section,
			  struct d2c_relocations *out, struct d2c_error *err);
/* `index` is below table->count. The record's offset and symbol are not checked. */
struct d2c_relocation d2c_relocations_get(const struct d2c_relocations *table, size_t index);
