/*
 * What one thread's units yield, until the scan collects it in the order of the file.
 *
 * A definition's `unit` and `first_tag` count within its yield. A zeroed yield is empty.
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

struct d2c_yield {
	struct d2c_definitions definitions;
	D2C_ARRAY(struct d2c_unit_shapes) units;
	struct d2c_arena unit_memory;
	struct d2c_scan_report report;
	unsigned placements_seen; /* enum d2c_placement_seen */
};

/* Positions in a yield's lists. */
struct d2c_yield_mark {
	size_t functions, variables, tags, units;
};

/* Where the lists end now. */
struct d2c_yield_mark d2c_yield_mark(const struct d2c_yield *yield);
void d2c_yield_free(struct d2c_yield *yield);

/* Makes room for all that the yields hold. False without memory. */
bool d2c_reserve_for_yields(const struct d2c_yield *yields, size_t count, struct d2c_shapes *shapes,
			    struct d2c_definitions *definitions);
/* Appends what lies between the marks to the results, which have the room and `unit_memory`. */
void d2c_collect_yield(const struct d2c_yield *yield, struct d2c_yield_mark start,
		       struct d2c_yield_mark end, struct d2c_shapes *shapes,
		       struct d2c_definitions *definitions);
/* Adds up the yields' reports. */
struct d2c_scan_report d2c_report_yields(const struct d2c_yield *yields, size_t count,
					 const struct d2c_scan_options *options);
