/*
 * Questions about a part of a type, asked by what follows its name: `.se.vruntime`, `.comm[3]`,
 * `+0x9c8`, `.se+16` or `=5`.
 */
#pragma once

#include "inspect/show/report.h"

#define D2C_PART_STARTS ".[+="

/* Fails, and says why, unless the record has that part. */
bool d2c_has_part(const struct d2c_catalog *catalog, d2c_id id, const char *part,
		  struct d2c_error *err);
/* For a part that the record has. */
bool d2c_show_part(struct d2c_report *report, d2c_id id, const char *part, struct d2c_error *err);
