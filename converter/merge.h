/*
 * Merging the types of many files into bare containers that stand alone.
 *
 * - No input changes, and nothing is written unless every input could be read.
 * - Only one input for each thread is in memory, beside one copy of each distinct type.
 * - The bytes written depend on the inputs, their order and the options, but never on threads.
 */
#pragma once

#include "converter/batch.h"

struct d2c_merge_options {
	const char *parent; /* of the children among the inputs; may be NULL */
	bool shared;	    /* only the types that two or more inputs have */
};

/*
 * The converter has no parent, and writes only bare files. Each file of the batch that is merged
 * gets an empty result. An error names the file. The caller frees `result`, even on failure.
 */
bool d2c_merge_batch(struct d2c_batch *batch, const struct d2c_converter *converter,
		     const struct d2c_merge_options *options, struct d2c_result *result,
		     struct d2c_error *err);
