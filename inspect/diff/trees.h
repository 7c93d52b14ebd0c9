/*
 * The files of two directories, paired by their paths in them, or else by their sonames.
 *
 * Only objects and bare containers count. Separate debug files and symbolic links do not.
 */
#pragma once

#include "converter/batch.h"

struct d2c_tree_file {
	const char *path;
	const char *name;   /* its path in the directory */
	const char *soname; /* or NULL */
	bool exports_nothing, is_program;
	const struct d2c_tree_file *partner; /* in the other tree, or NULL */
};

struct d2c_trees {
	D2C_ARRAY(struct d2c_tree_file) files[2]; /* in the order of a walk */
	struct d2c_batch batches[2];		  /* private */
};

/* An error names the file. `trees` is zeroed; the caller frees it, even on failure. */
bool d2c_trees_pair(struct d2c_trees *trees, const char *const directories[2],
		    struct d2c_error *err);
void d2c_trees_free(struct d2c_trees *trees);
