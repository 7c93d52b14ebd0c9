/*
 * Looking into another process, one thread at a time.
 *
 * - Stopping a thread sends it no signal, and a signal that arrives meanwhile is passed on.
 * - A thread that was stopped by job control stays so.
 * - If this process dies, the kernel lets the thread run on.
 */
#pragma once

#include "support/array.h"
#include "support/error.h"

#include <sys/types.h>

typedef D2C_ARRAY(pid_t) d2c_thread_ids;

struct d2c_tracee {
	pid_t id;
	bool is_gone; /* it exited before it could be stopped, and needs no release */
	int pending_signal;
};

/* Appends the process's threads in ascending order. The caller frees ids->at, even on failure. */
bool d2c_list_threads(pid_t process, d2c_thread_ids *ids, struct d2c_error *err);
/* Whether the thread has exited, or is about to. */
bool d2c_thread_is_gone(pid_t id);
/* "" if the thread has exited. */
void d2c_thread_name(pid_t id, char *name, size_t size);

bool d2c_tracee_stop(pid_t id, struct d2c_tracee *tracee, struct d2c_error *err);
bool d2c_tracee_thread_pointer(const struct d2c_tracee *tracee, uint64_t *pointer,
			       struct d2c_error *err);
void d2c_tracee_release(const struct d2c_tracee *tracee);

/* All `size` bytes or false. The thread need not be stopped. */
bool d2c_peek(pid_t id, uint64_t address, void *out, size_t size);
