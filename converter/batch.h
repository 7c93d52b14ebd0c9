/*
 * Converting many files, and what directories hold, in parallel.
 *
 * - One file's failure does not stop the others.
 * - A walk follows no links, and takes executables, shared objects and modules that have DWARF.
 * - A file that has several names, or is named twice, is converted and listed once.
 */
#pragma once

#include "converter/converter.h"
#include "converter/result.h"
#include "object/write/file.h"

#include <sys/types.h>

struct d2c_batch_file {
	const char *path;
	bool named;	     /* rather than met in a directory */
	const char *skipped; /* why a file met in a directory is not one to convert; else NULL */
	uint64_t size;
	dev_t device;
	ino_t inode;
	struct d2c_result *result; /* NULL unless it was converted */
	struct d2c_error *error;   /* NULL unless it failed */
};

/* A zeroed batch is empty. */
struct d2c_batch {
	D2C_ARRAY(struct d2c_batch_file) files; /* as named; a directory's in the order of names */
	struct d2c_arena memory;
};

struct d2c_progress {
	size_t files_done, files;
	uint64_t bytes_done, bytes;
	const char *last_path;
};

/* Calls never overlap, but come from any thread. */
typedef void d2c_progress_handler(void *context, const struct d2c_progress *progress);

/* These two fail only for want of memory: other trouble is kept as some file's error. */
bool d2c_batch_add(struct d2c_batch *batch, const char *path, struct d2c_error *err);
/* `handle` may be NULL. */
bool d2c_batch_convert(struct d2c_batch *batch, const struct d2c_converter *converter,
		       d2c_progress_handler *handle, void *context, struct d2c_error *err);
void d2c_batch_free(struct d2c_batch *batch);

/* For those who go through the files themselves: leaves each once. */
bool d2c_batch_drop_twins(struct d2c_batch *batch, struct d2c_error *err);
/* Why a walk does not take the file, or NULL. */
const char *d2c_reason_to_skip(const struct d2c_file *file, bool parent_is_linux);
