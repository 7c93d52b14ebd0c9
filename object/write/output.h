/*
 * A file that is written beside its destination and renamed over it when it is whole.
 *
 * - Until then it has no name, where the file system allows that, so a kill leaves nothing behind.
 * - A symbolic link is followed, and stays.
 * - Standard output ("-"), a device or a pipe is written to directly.
 */
#pragma once

#include "support/bytes.h"
#include "support/error.h"

#include <limits.h>
#include <sys/types.h>

struct d2c_output {
	const char *name; /* as it was given */
	int fd;
	bool direct;
	bool locked;		  /* set by a caller that holds the destination's lock */
	mode_t mode;		  /* set by the caller, for the new file */
	char path[PATH_MAX];	  /* of the destination, with links followed */
	char temporary[PATH_MAX]; /* "" while the file has no name */
};

/* `out` is zeroed but for `locked` and `mode`. Close it afterwards, whatever happens. */
bool d2c_output_open(const char *name, struct d2c_output *out, struct d2c_error *err);
bool d2c_output_write(struct d2c_output *out, struct d2c_bytes bytes, struct d2c_error *err);
/* The same, for bytes that also lie at `offset` of `source`, unless that is -1. */
bool d2c_output_copy(struct d2c_output *out, struct d2c_bytes bytes, int source, uint64_t offset,
		     struct d2c_error *err);
bool d2c_output_finish(struct d2c_output *out, struct d2c_error *err);
/* Drops the file unless it was finished. */
void d2c_output_close(struct d2c_output *out);

/* Whether two outputs, which need not exist yet, would end up in one place. Either may be NULL. */
bool d2c_outputs_collide(const char *name, const char *other);

/* Opens, writes and finishes in one call. A file that is replaced keeps its permissions. */
bool d2c_write_bare_file(const char *path, struct d2c_bytes bytes, struct d2c_error *err);
