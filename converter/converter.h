/*
 * A converter: the options of a conversion, and the parents that all its files share.
 *
 * It loads its parents once, and is then only read: threads may share it.
 */
#pragma once

#include "converter/load/source.h"
#include "converter/options.h"
#include "dedup/subtract.h"

struct d2c_converter {
	struct d2c_convert_options options; /* with `threads` filled in */
	struct d2c_names names;		    /* the parents'; each file's pool extends it */
	struct d2c_parents parents;
	struct d2c_indexer *indexers; /* by format; private */
	bool parent_is_linux;
	/* Has a text if the parent lacks a format that is written. Then it only serves to read. */
	struct d2c_error parents_lack;
	struct d2c_keep keep;
};

/* Copies the options and loads the parents. An error names the parent. On failure *out is NULL. */
bool d2c_converter_new(const struct d2c_convert_options *options, struct d2c_converter **out,
		       struct d2c_error *err);
/* For one without parents: reads a copy of the bytes as one, into a pool that extends `base_names`.
 */
bool d2c_converter_adopt_parent(struct d2c_converter *converter, size_t format, const char *name,
				struct d2c_bytes bytes, const struct d2c_names *base_names,
				struct d2c_error *err);
/* Accepts NULL. */
void d2c_converter_free(struct d2c_converter *converter);

/* By the format's index; NULL if it has none. */
const struct d2c_container *d2c_converter_parent(const struct d2c_converter *converter,
						 size_t format);
/* Waits for the index of a parent that has a graph. NULL on failure. */
const struct d2c_parent_index *d2c_converter_parent_index(const struct d2c_converter *converter,
							  size_t format, struct d2c_error *err);
/* A parent without a graph is of no use until then, and may turn out to be damaged. */
bool d2c_converter_await_surveys(const struct d2c_converter *converter, struct d2c_error *err);
bool d2c_is_parent(const struct d2c_converter *converter, const char *path);
