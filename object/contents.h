/* The whole contents of a file, mapped or in memory. */
#pragma once

#include "object/compression.h"

/* A zeroed one is empty, and may be freed. */
struct d2c_contents {
	struct d2c_bytes bytes;
	bool mapped;
};

/* Reads a regular file, also one that cannot be mapped, such as /sys/kernel/btf/vmlinux. */
bool d2c_contents_read(const char *path, struct d2c_contents *out, struct d2c_error *err);
/* The two halves of that. Opening never waits, not even on a FIFO. */
bool d2c_open_regular(const char *path, int *fd, struct d2c_error *err);
bool d2c_contents_of(int fd, struct d2c_contents *out, struct d2c_error *err);
/*
 * If the contents are compressed, as Linux installs its modules, replaces them with the ELF image
 * inside; anything else inside fails at once with D2C_ERROR_NOT_ELF. Else *codec is NULL.
 * The caller frees them either way.
 */
bool d2c_contents_decompress(const char *path, struct d2c_contents *contents,
			     const struct d2c_codec **codec, struct d2c_error *err);
void d2c_contents_free(struct d2c_contents *contents);
