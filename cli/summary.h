/* What a conversion tells its user: messages on standard error, and a summary as text or JSON. */
#pragma once

#include "converter/batch.h"

#include <stdio.h>

struct d2c_summary {
	const char *verb; /* what was done to the files: "converted" */
	bool verbose;
	bool one_file; /* the user named a single file */
	unsigned threads;
	double seconds, parent_seconds;

	/* Filled by d2c_summary_add_up(). The caller frees `total`. */
	const struct d2c_batch *batch;
	size_t converted, skipped, failed;
	struct d2c_result total;
};

bool d2c_summary_add_up(struct d2c_summary *summary, const struct d2c_batch *batch,
			struct d2c_error *err);

/* The warnings and notes that one file's result calls for. */
void d2c_print_remarks(const char *path, const struct d2c_result *result);
/* Each file's error and, unless `quiet`, its remarks. */
void d2c_print_messages(const struct d2c_summary *summary, bool quiet);
void d2c_print_summary(FILE *out, const struct d2c_summary *summary);
void d2c_print_summary_json(const struct d2c_summary *summary);
/* For a run that failed before it came to any file. */
void d2c_print_failure_json(const struct d2c_error *err);

/* The losses that have one reason. Start with a zeroed group. */
struct d2c_loss_group {
	const char *reason;
	size_t count;
};

/* Moves on to the next reason in alphabetical order. False after the last. */
bool d2c_next_loss_group(const struct d2c_losses *losses, struct d2c_loss_group *group);
