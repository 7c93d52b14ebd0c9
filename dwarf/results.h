/*
 * The results of a scan's jobs, until it collects them in the order of the file.
 *
 * The indexes in definitions and sites count within one job's results. A zeroed struct is empty.
 */
#pragma once

#include "graph/definitions.h"
#include "graph/shapes.h"

struct d2c_scan_report {
	uint64_t units;		 /* that were read */
	uint64_t excluded_units; /* by language */
	uint64_t dwarf_bytes;
	double locked_seconds; /* if the options ask for it */
	/* Tags under pointers were read as clang's, though the file also has Solution 2 tags. */
	bool ambiguous_pointer_tags;
};

struct d2c_job_results;

/* The lists are those of the thread's present job. */
struct d2c_worker_results {
	struct d2c_definitions definitions;
	D2C_ARRAY(struct d2c_unit_shapes) units;
	struct d2c_arena unit_memory; /* of the units' own lists */
	struct d2c_arena job_memory;  /* of what was set aside */
};

/* Positions in the lists of a worker's results. */
struct d2c_results_mark {
	size_t functions, variables, tags, units;
	size_t inlined, sites, arguments;
};

/* Where the lists end now. */
struct d2c_results_mark d2c_results_mark(const struct d2c_worker_results *results);
/*
 * Ends a job by moving the lists into `job_memory`: lists that grew for a whole scan would take
 * twice the room. NULL without memory.
 */
const struct d2c_job_results *d2c_results_set_aside(struct d2c_worker_results *results);
void d2c_worker_results_free(struct d2c_worker_results *results);

/* Adds a job's counts to `total`. */
void d2c_results_count(const struct d2c_job_results *job, struct d2c_results_mark *total);
/* Makes room for so many results. False without memory. */
bool d2c_results_reserve(struct d2c_results_mark total, struct d2c_shapes *shapes,
			 struct d2c_definitions *definitions);
/* Appends a job's results to the outputs, which have the room and `unit_memory`. */
void d2c_results_collect(const struct d2c_job_results *job, struct d2c_shapes *shapes,
			 struct d2c_definitions *definitions);
