/*
 * The whole contents of a file, mapped or in memory.
 *
 * - The path "-" is standard input. Unless that is a whole regular file, it is read to its end and
 *   replaced by a file in memory, so that it can be opened again.
 * - Our own writer leaves alone the bytes of a file that is held: it replaces the file instead.
 * - Another program may change them. Reading past a new end raises SIGBUS, and any other change
 *   shows only in d2c_contents_check().
 */
#pragma once

#include "object/compression.h"

#include <time.h>

#define D2C_CHANGED_MEANWHILE "another program changed it meanwhile; run again"

/* A zeroed one is empty, and may be freed. */
struct d2c_contents {
	struct d2c_bytes bytes;
	bool mapped;
	/* Only if it is mapped. */
	int fd;
	bool owns_fd;
	struct timespec modified;
};

/* Holds and reads a regular file, also one that cannot be mapped, as those of sysfs. */
bool d2c_contents_read(const char *path, struct d2c_contents *out, struct d2c_error *err);
/* The steps of that. Opening does not wait on a named FIFO. The contents borrow `fd`. */
bool d2c_open_regular(const char *path, int *fd, struct d2c_error *err);
void d2c_hold(int fd);
bool d2c_contents_of(int fd, struct d2c_contents *out, struct d2c_error *err);
/*
 * If the contents are compressed, as Linux installs its modules, replaces them with the ELF image
 * inside; anything else inside fails at once with D2C_ERROR_NOT_ELF. Else *codec is NULL.
 * After a failure they are as they were.
 */
bool d2c_contents_decompress(const char *path, struct d2c_contents *contents,
			     const struct d2c_codec **codec, struct d2c_error *err);
/* If `ok`, gives the contents the bytes that were made from them. Else frees those, and fails. */
bool d2c_contents_replace(struct d2c_contents *contents, struct d2c_buffer *made, bool ok,
			  struct d2c_error *err);
/* Fails if the file was written to since it was mapped. Ask after the last use of its bytes. */
bool d2c_contents_check(const struct d2c_contents *contents, struct d2c_error *err);
void d2c_contents_free(struct d2c_contents *contents);
