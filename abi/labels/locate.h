/* Finds where the threads of a running process keep their labels. */
#pragma once

#include "abi/labels/read.h"

#include <limits.h>

struct d2c_labels_location {
	D2C_ARRAY(pid_t) threads; /* in ascending order */
	char file[PATH_MAX];	  /* the executable or library that defines the data */
	struct d2c_labels_slot slot;
};

/* Stops no thread. The location starts zeroed, and the caller frees its threads either way. */
bool d2c_labels_locate(pid_t process, struct d2c_labels_location *location, struct d2c_error *err);
