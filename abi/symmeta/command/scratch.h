/*
 * A temporary directory, and the texts that are made along with its files.
 *
 * - Both go when it is closed. A zeroed one may be closed.
 * - A text without memory is "" and sets `failed`: make all, then check once.
 */
#pragma once

#include "support/arena.h"
#include "support/buffer.h"

struct d2c_scratch {
	const char *directory;
	struct d2c_arena texts;
	bool failed;
};

bool d2c_scratch_open(struct d2c_scratch *scratch, struct d2c_error *err);
void d2c_scratch_close(struct d2c_scratch *scratch);
const char *d2c_scratch_text(struct d2c_scratch *scratch, const char *format, ...) D2C_PRINTF(2);
/* The path of a file in the directory. */
const char *d2c_scratch_path(struct d2c_scratch *scratch, const char *name);
/* Writes the text to the path and frees it. Fails if it, or any of the texts, lacked memory. */
bool d2c_scratch_write(const struct d2c_scratch *scratch, const char *path, struct d2c_buffer *text,
		       struct d2c_error *err);
/* The contents of any file, as one of the texts. NULL on failure, as when it holds a NUL. */
char *d2c_scratch_read(struct d2c_scratch *scratch, const char *path, struct d2c_error *err);
