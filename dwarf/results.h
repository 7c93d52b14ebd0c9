/*
 * The results of one thread's units, until the scan collects them in the order of the file.
 *
 * The indexes in definitions and sites count within these results. A zeroed struct is empty.
 */
#pragma once

#include "dwarf/unit/options.h"
#include "graph/definitions.h"
#include "graph/shapes.h"

struct d2c_scan_report {
	uint64_t units;		 /* that were read */
	uint64_t excluded_units; /* by language */
	uint64_t dwarf_bytes;
	/* Tags under pointers were read as clang's, though the file also has Solution 2 tags. */
	bool ambiguous_pointer_tags;
};

struct d2c_worker_results {
	struct d2c_definitions definitions;
	D2C_ARRAY(struct d2c_unit_shapes) units;
	struct d2c_arena unit_memory;
};

/* Positions in the lists of a worker's results. */
struct d2c_results_mark {
	size_t functions, variables, tags, units;
	size_t inlined, sites, arguments;
};

/* Where the lists end now. */
struct d2c_results_mark d2c_results_mark(const struct d2c_worker_results *results);
void d2c_worker_results_free(struct d2c_worker_results *results);

/* Makes room for all that the workers found. False without memory. */
bool d2c_results_reserve(const struct d2c_worker_results *results, size_t count,
			 struct d2c_shapes *shapes, struct d2c_definitions *definitions);
/* Appends what lies between the marks to the outputs, which have the room and `unit_memory`. */
void d2c_results_collect(const struct d2c_worker_results *results, struct d2c_results_mark start,
			 struct d2c_results_mark end, struct d2c_shapes *shapes,
			 struct d2c_definitions *definitions);
