#include "cli/summary.h"

#include <string.h>

bool d2c_summary_add_up(struct d2c_summary *summary, const struct d2c_batch *batch,
			struct d2c_error *err)
{
	summary->batch = batch;
	for (size_t i = 0; i < batch->files.count; i++) {
		const struct d2c_batch_file *file = &batch->files.at[i];

		summary->converted += file->result != NULL;
		summary->skipped += file->skipped != NULL;
		summary->failed += file->error != NULL;
		if (file->result && !d2c_result_add(&summary->total, file->result,
						    summary->one_file ? NULL : file->path, err))
			return false;
	}
	return true;
}

const char *d2c_stage_name(enum d2c_stage stage)
{
	static const char *const names[D2C_STAGE_COUNT] = {
		[D2C_STAGE_OPEN] = "open",	   [D2C_STAGE_SCAN] = "scan",
		[D2C_STAGE_DEDUP] = "dedup",	   [D2C_STAGE_SYMBOLS] = "symbols",
		[D2C_STAGE_LOWER] = "lower",	   [D2C_STAGE_MINIMISE] = "minimise",
		[D2C_STAGE_SUBTRACT] = "subtract", [D2C_STAGE_ENCODE] = "encode",
		[D2C_STAGE_WRITE] = "write",
	};

	return names[stage];
}

double d2c_stage_seconds(const struct d2c_result *result, enum d2c_stage stage)
{
	return result->seconds[stage] + result->formats[D2C_FORMAT_CTF].seconds[stage] +
	       result->formats[D2C_FORMAT_BTF].seconds[stage];
}

bool d2c_next_loss_group(const struct d2c_losses *losses, struct d2c_loss_group *group)
{
	const char *previous = group->reason;

	*group = (struct d2c_loss_group){ 0 };
	for (size_t i = 0; i < losses->list.count; i++) {
		const char *reason = losses->list.at[i].reason;

		if (previous && strcmp(reason, previous) <= 0)
			continue;

		int order = group->reason ? strcmp(reason, group->reason) : -1;

		if (order < 0)
			*group = (struct d2c_loss_group){ reason, 0 };
		group->count += order <= 0;
	}
	return group->count > 0;
}
