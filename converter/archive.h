/*
 * A Linux kernel and its modules as one archive of containers.
 *
 * The kernel's types are the parent. Its children are an empty "vmlinux", which readers ask for,
 * and one for each module, named as the kernel names that.
 */
#pragma once

#include "converter/load/types.h"
#include "converter/options.h"
#include "converter/result.h"

struct d2c_archiver;

/* The format of which an archive was asked for, or NULL. */
const struct d2c_format *d2c_archived_format(const struct d2c_format_options *options);

/* *out is NULL if none was. The caller frees it, even on failure. */
bool d2c_archiver_new(const struct d2c_convert_options *options, size_t most_modules,
		      struct d2c_archiver **out, struct d2c_error *err);
/* Comes first. `base_names` must outlive the archiver. */
bool d2c_archiver_add_kernel(struct d2c_archiver *archiver, const struct d2c_types *types,
			     bool big_endian, const struct d2c_names *base_names,
			     struct d2c_error *err);
/* The pool that those of the modules must extend. It extends `base_names`. */
const struct d2c_names *d2c_archiver_names(const struct d2c_archiver *archiver);
/* Threads may add modules at once, each under an index of its own. */
bool d2c_archiver_add_module(struct d2c_archiver *archiver, size_t index, const char *path,
			     const struct d2c_types *types, bool big_endian, struct d2c_error *err);
/* Fills the empty `archive`, and adds `losses` and the members' counts and losses to `result`. */
bool d2c_archiver_finish(struct d2c_archiver *archiver, const struct d2c_losses *losses,
			 struct d2c_buffer *archive, struct d2c_result *result,
			 struct d2c_error *err);
/* Accepts NULL. */
void d2c_archiver_free(struct d2c_archiver *archiver);
