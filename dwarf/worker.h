/* A worker scans units on one thread, and keeps their results until the scan collects them. */
#pragma once

#include "dwarf/decode/reader.h"
#include "dwarf/intern/intern.h"
#include "dwarf/results.h"
#include "dwarf/unit/name_cache.h"

/* What all workers share, and do not change. */
struct d2c_scan_context {
	const struct d2c_scan_options *options;
	struct d2c_keys keys;
	struct d2c_memo *memo;
	struct d2c_dwarf_file main, shared, package;
};

struct d2c_worker {
	const struct d2c_scan_context *context;
	bool hides_thread_locals;
	struct d2c_reader reader;
	struct d2c_interner interner;
	struct d2c_name_cache names;
	uint32_t sequence; /* of the unit being scanned */
	struct d2c_tree tree;
	struct d2c_tree origin_scope; /* the scope of instances whose origin is in another unit */
	struct d2c_worker_results results;
	struct d2c_scan_report report;
};

/*
 * The worker is zeroed, or left by a scan that succeeded and whose pool had the same base.
 * False without memory.
 */
bool d2c_worker_start(struct d2c_worker *worker, const struct d2c_scan_context *context);
void d2c_worker_free(struct d2c_worker *worker);

/* `sequence` numbers the scan's units, and orders their shapes. It rises on each worker. */
bool d2c_worker_scan(struct d2c_worker *worker, struct d2c_unit *unit, uint32_t sequence,
		     struct d2c_error *err);
