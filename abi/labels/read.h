/*
 * One thread's label set, read from a running process.
 *
 * - The thread is stopped while its set is copied, and runs on afterwards whatever happens.
 * - Stopping it sends it no signal, and a signal that arrives meanwhile is passed on.
 * - A thread that was stopped by job control stays so.
 * - If this process dies, the kernel lets the thread run on.
 * - No count or length in the process is trusted beyond the limits below.
 */
#pragma once

#include "support/arena.h"
#include "support/array.h"
#include "support/bytes.h"
#include "support/error.h"
#include "support/table.h"

#include <sys/types.h>

enum {
	D2C_MOST_LABELS = 1 << 16,
	D2C_MOST_LABEL_BYTES = 1 << 24, /* of all the keys and values of a thread */
};

/* Where each thread of a process has the ABI's data. */
struct d2c_labels_slot {
	int64_t thread_offset; /* from the thread pointer */
	bool is_pointer;       /* to the set, or null; else it is the set */
};

struct d2c_label {
	struct d2c_bytes key, value;
};

struct d2c_label_set {
	bool is_gone; /* the thread has exited */
	char thread_name[64];
	D2C_ARRAY(struct d2c_label) labels; /* in the order of storage; keys are unique */
	/* Private. */
	struct d2c_table keys;
	struct d2c_arena copies;
	size_t copied;
};

/* The caller frees the set, even on failure. */
bool d2c_labels_read(pid_t thread, struct d2c_labels_slot slot, struct d2c_label_set *set,
		     struct d2c_error *err);
void d2c_label_set_free(struct d2c_label_set *set);

/* Whether the thread has exited, or is about to. */
bool d2c_thread_is_gone(pid_t id);
/* All `size` bytes or false. The thread need not be stopped. */
bool d2c_peek(pid_t id, uint64_t address, void *out, size_t size);
