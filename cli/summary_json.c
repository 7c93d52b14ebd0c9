/* The summary that --json prints. */
#include "cli/summary.h"
#include "support/json.h"

#include <string.h>

enum {
	INDENT = 2,
};

static void write_losses(struct d2c_json *json, const struct d2c_losses *losses, bool with_subjects)
{
	struct d2c_loss_group group = { 0 };

	d2c_json_open_array(json, "losses");
	while (d2c_next_loss_group(losses, &group)) {
		d2c_json_open_object(json, NULL);
		d2c_json_string(json, "reason", group.reason);
		d2c_json_uint(json, "count", group.count);
		if (with_subjects) {
			d2c_json_open_array(json, "subjects");
			for (size_t i = 0; i < losses->list.count; i++)
				if (strcmp(losses->list.at[i].reason, group.reason) == 0)
					d2c_json_string(json, NULL, losses->list.at[i].subject);
			d2c_json_close_array(json);
		}
		d2c_json_close_object(json);
	}
	d2c_json_close_array(json);
}

static void write_format(struct d2c_json *json, const char *key,
			 const struct d2c_format_result *result, bool with_subjects)
{
	if (!result->written) {
		d2c_json_null(json, key);
		return;
	}
	d2c_json_open_object(json, key);
	d2c_json_uint(json, "version", result->version);
	d2c_json_uint(json, "bytes", result->bytes);
	d2c_json_uint(json, "types", result->types);
	d2c_json_uint(json, "functions", result->functions);
	d2c_json_uint(json, "variables", result->variables);
	write_losses(json, &result->losses, with_subjects);
	d2c_json_close_object(json);
}

static void write_result(struct d2c_json *json, const struct d2c_result *result, bool with_subjects)
{
	d2c_json_uint(json, "objects", result->objects);
	d2c_json_uint(json, "objects_without_dwarf", result->objects_without_dwarf);
	d2c_json_uint(json, "units", result->scan.units);
	d2c_json_uint(json, "excluded_units", result->scan.excluded_units);
	d2c_json_uint(json, "dwarf_bytes", result->scan.dwarf_bytes);
	d2c_json_bool(json, "kept_btf", result->kept_btf);
	d2c_json_bool(json, "ambiguous_pointer_tags", result->scan.ambiguous_pointer_tags);
	write_format(json, "ctf", &result->formats[D2C_FORMAT_CTF], with_subjects);
	write_format(json, "btf", &result->formats[D2C_FORMAT_BTF], with_subjects);
}

static void write_file(struct d2c_json *json, const struct d2c_batch_file *file, bool verbose)
{
	d2c_json_open_object(json, NULL);
	d2c_json_string(json, "path", file->path);
	if (file->result) {
		d2c_json_string(json, "status", "converted");
		write_result(json, file->result, verbose);
	} else if (file->error) {
		d2c_json_string(json, "status", "failed");
		d2c_json_string(json, "error", file->error->text);
	} else {
		d2c_json_string(json, "status", "skipped");
		d2c_json_string(json, "reason", file->skipped);
	}
	d2c_json_close_object(json);
}

void d2c_print_summary_json(FILE *out, const struct d2c_summary *summary)
{
	struct d2c_json json = { .out = out, .indent = INDENT };

	d2c_json_open_object(&json, NULL);
	d2c_json_uint(&json, "converted", summary->converted);
	d2c_json_uint(&json, "skipped", summary->skipped);
	d2c_json_uint(&json, "failed", summary->failed);
	d2c_json_uint(&json, "threads", summary->threads);
	d2c_json_real(&json, "seconds", summary->seconds);

	d2c_json_open_object(&json, "stages");
	d2c_json_real(&json, "parent", summary->parent_seconds);
	for (int stage = 0; stage < D2C_STAGE_COUNT; stage++)
		d2c_json_real(&json, d2c_stage_name(stage),
			      d2c_stage_seconds(&summary->total, stage));
	d2c_json_close_object(&json);

	d2c_json_open_object(&json, "total");
	write_result(&json, &summary->total, false);
	d2c_json_close_object(&json);

	d2c_json_open_array(&json, "files");
	for (size_t i = 0; i < summary->batch->files.count; i++)
		write_file(&json, &summary->batch->files.at[i], summary->verbose);
	d2c_json_close_array(&json);
	d2c_json_close_object(&json);
}

void d2c_print_failure_json(FILE *out, const struct d2c_error *err)
{
	struct d2c_json json = { .out = out, .indent = INDENT };

	d2c_json_open_object(&json, NULL);
	d2c_json_string(&json, "error", err->text);
	d2c_json_close_object(&json);
}
