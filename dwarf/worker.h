/* A worker scans units on one thread, and keeps what they yield until the scan collects it. */
#pragma once

#include "dwarf/decode/reader.h"
#include "dwarf/intern/intern.h"
#include "dwarf/results.h"
#include "dwarf/unit/name_cache.h"

/* What all workers share, and do not change. */
struct d2c_scan_context {
	const struct d2c_scan_options *options;
	struct d2c_keys keys;
	struct d2c_source main, shared, package;
};

struct d2c_worker {
	const struct d2c_scan_context *context;
	struct d2c_reader reader;
	struct d2c_interner interner;
	struct d2c_name_cache names;
	struct d2c_tree tree;
	struct d2c_tree home_tree; /* the scope of instances whose source is another unit's */
	struct d2c_yield yield;
};

/* NULL without memory. */
struct d2c_worker *d2c_worker_new(const struct d2c_scan_context *context);
/* After a scan that succeeded and took its yield, for another whose pool has the same base. */
void d2c_worker_restart(struct d2c_worker *worker, const struct d2c_scan_context *context);
void d2c_worker_free(struct d2c_worker *worker);

/* What it has yielded, which the caller then owns. */
struct d2c_yield d2c_worker_take_yield(struct d2c_worker *worker);
/* `sequence` numbers the scan's units, and orders their shapes. It rises on each worker. */
bool d2c_worker_scan(struct d2c_worker *worker, struct d2c_unit *unit, uint32_t sequence,
		     struct d2c_error *err);
