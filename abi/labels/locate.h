/* Finds where the threads of a running process keep their labels. */
#pragma once

#include "abi/labels/tracee.h"

#include <limits.h>

struct d2c_labels_location {
	char file[PATH_MAX];   /* the executable or library that defines the data */
	int64_t thread_offset; /* from a thread's pointer to its tls_t */
};

/* `threads` are those of the process, which is not stopped. */
bool d2c_labels_locate(const d2c_thread_ids *threads, struct d2c_labels_location *location,
		       struct d2c_error *err);
