/* What a conversion did, for the summary and the library. */
#pragma once

#include "converter/load/formats.h"
#include "dwarf/scan.h"
#include "symbols/symbols.h"

enum d2c_stage {
	D2C_STAGE_OPEN,
	D2C_STAGE_SCAN,
	D2C_STAGE_DEDUP,
	D2C_STAGE_SYMBOLS,
	D2C_STAGE_LOWER,
	D2C_STAGE_MINIMISE,
	D2C_STAGE_SUBTRACT,
	D2C_STAGE_ENCODE,
	D2C_STAGE_WRITE,
	D2C_STAGE_COUNT,
};

struct d2c_format_result {
	bool written;
	bool kept; /* the container that the file had is in use, and was left as it is */
	unsigned version;
	char why_newer[D2C_WHY_NEWER_SIZE]; /* as in struct d2c_encoded */
	char unshared_base_type[64];	/* the parent's name for one that the child cannot share */
	char warning[D2C_WARNING_SIZE]; /* as in struct d2c_encoded */
	uint64_t types, bytes;
	uint64_t functions, variables;	/* that have a type in the container */
	uint64_t sites, complete_sites; /* the latter have a location for every argument */
	struct d2c_losses losses;
	struct d2c_untyped untyped;
	double seconds[D2C_STAGE_COUNT]; /* in the stages that each format has for itself */
};

/* For an archive, the sums over its members. A zeroed one may be freed. */
struct d2c_result {
	uint64_t objects, objects_without_dwarf;
	struct d2c_scan_report scan;
	uint64_t stored_types;	/* that were read, if no DWARF was */
	uint64_t shapes, types; /* before and after deduplication */
	struct d2c_format_result formats[D2C_FORMAT_COUNT];
	double seconds[D2C_STAGE_COUNT]; /* in the stages that the formats share */
};

/* Adds one result to another. The subjects of its losses get `origin`, unless NULL, in front. */
bool d2c_result_add(struct d2c_result *total, const struct d2c_result *part, const char *origin,
		    struct d2c_error *err);
void d2c_result_free(struct d2c_result *result);
