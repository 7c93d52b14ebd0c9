/* Adds up a batch, and reports it as messages, as text and as JSON. */
#include "cli/summary.h"

#include "cli/cli.h"
#include "inspect/text.h"
#include "support/json.h"

#include <inttypes.h>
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

static const char *const stage_names[D2C_STAGE_COUNT] = {
	[D2C_STAGE_OPEN] = "open",	   [D2C_STAGE_SCAN] = "scan",
	[D2C_STAGE_DEDUP] = "dedup",	   [D2C_STAGE_SYMBOLS] = "symbols",
	[D2C_STAGE_LOWER] = "lower",	   [D2C_STAGE_MINIMISE] = "minimise",
	[D2C_STAGE_SUBTRACT] = "subtract", [D2C_STAGE_ENCODE] = "encode",
	[D2C_STAGE_WRITE] = "write",
};

static double stage_seconds(const struct d2c_result *result, enum d2c_stage stage)
{
	double seconds = result->seconds[stage];

	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		seconds += result->formats[i].seconds[stage];
	return seconds;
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

static void print_warnings(const char *path, const struct d2c_result *result)
{
	if (result->scan.ambiguous_pointer_tags)
		d2c_print_warning(path,
				  "a btf_type_tag under a pointer was taken to tag the pointee, "
				  "as clang means it; give --pointer-tags self if it tags the "
				  "pointer");
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++) {
		if (*result->formats[i].unshared_base_type)
			d2c_print_warning(
				path,
				"the parent's %s has another '%s', so the types that use it "
				"are repeated in the child; build and convert both in the same way",
				d2c_formats[i]->name, result->formats[i].unshared_base_type);
		if (*result->formats[i].warning)
			d2c_print_warning(path, "%s", result->formats[i].warning);
	}
}

void d2c_print_remarks(const char *path, const struct d2c_result *result)
{
	print_warnings(path, result);
	for (size_t i = D2C_FORMAT_COUNT; i-- > 0;) {
		const struct d2c_format_result *part = &result->formats[i];
		const struct d2c_format *format = d2c_formats[i];

		if (part->kept)
			d2c_print_note(
				path,
				"kept its %s, which is in use; see --%s-file and --replace-%s",
				format->section, format->key, format->key);
		if (*part->why_newer)
			d2c_print_note(path, "wrote %s version %u: %s", format->name, part->version,
				       part->why_newer);
	}
}

/* In place of the remarks on each of many files. */
static void count_remarks(const struct d2c_summary *summary, size_t index)
{
	unsigned version = summary->total.formats[index].version;
	const struct d2c_format *format = d2c_formats[index];
	size_t kept = 0, newer = 0;

	for (size_t i = 0; i < summary->batch->files.count; i++) {
		const struct d2c_result *result = summary->batch->files.at[i].result;

		kept += result && result->formats[index].kept;
		newer += result && *result->formats[index].why_newer;
	}
	if (kept)
		d2c_print_note(NULL, "kept the %s of %zu file%s, as it is in use; see --replace-%s",
			       format->section, kept, d2c_plural(kept), format->key);
	if (newer)
		d2c_print_note(NULL, "wrote %s version %u for %zu file%s too large for version %u",
			       format->name, version, newer, d2c_plural(newer), version - 1);
}

void d2c_print_messages(const struct d2c_summary *summary, bool quiet)
{
	bool notes_by_file = summary->converted == 1 || summary->verbose;

	for (size_t i = 0; i < summary->batch->files.count; i++) {
		const struct d2c_batch_file *file = &summary->batch->files.at[i];

		if (file->error)
			d2c_print_error(file->path, file->error);
		if (!file->result || quiet)
			continue;
		if (notes_by_file)
			d2c_print_remarks(file->path, file->result);
		else
			print_warnings(file->path, file->result);
	}
	for (size_t i = D2C_FORMAT_COUNT; !quiet && !notes_by_file && i-- > 0;)
		count_remarks(summary, i);
}

static void print_count(FILE *out, const char *before, uint64_t count, const char *noun)
{
	fprintf(out, "%s%" PRIu64 " %s%s", before, count, noun, d2c_plural(count));
}

static void print_size(FILE *out, uint64_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB" };
	double amount = (double)bytes / 1024;
	size_t unit = 0;

	if (bytes < 1024) {
		print_count(out, "", bytes, "byte");
		return;
	}
	for (; amount >= 1024 && unit + 1 < D2C_COUNT_OF(units); unit++)
		amount /= 1024;
	fprintf(out, "%.1f %s", amount, units[unit]);
}

static void print_heading(FILE *out, const struct d2c_summary *summary)
{
	const struct d2c_result *total = &summary->total;

	if (summary->one_file) {
		d2c_print_text(out, summary->batch->files.at[0].path);
		if (total->stored_types)
			print_count(out, ": converted ", total->stored_types, "stored type");
		else
			print_count(out, ": converted ", total->scan.units, "unit");
	} else {
		fputs(summary->verb, out);
		print_count(out, " ", summary->converted, "file");
	}
	fprintf(out, " in %.2f s", summary->seconds);
	if (summary->skipped)
		fprintf(out, ", skipped %zu", summary->skipped);
	if (summary->failed)
		fprintf(out, ", %zu failed", summary->failed);
	if (total->scan.excluded_units)
		print_count(out, ", excluded ", total->scan.excluded_units, "unit");
	if (total->objects_without_dwarf) {
		print_count(out, ", passed over ", total->objects_without_dwarf, "member");
		fputs(" without DWARF", out);
	}
	fputc('\n', out);
}

static void print_losses(FILE *out, const struct d2c_losses *losses, bool verbose)
{
	struct d2c_loss_group group = { 0 };

	while (d2c_next_loss_group(losses, &group)) {
		fprintf(out, "       %s: %zu\n", group.reason, group.count);
		for (size_t i = 0; verbose && i < losses->list.count; i++) {
			if (strcmp(losses->list.at[i].reason, group.reason) != 0)
				continue;
			fputs("         ", out);
			d2c_print_text(out, losses->list.at[i].subject);
			fputc('\n', out);
		}
	}
}

static void print_format(FILE *out, const struct d2c_summary *summary, size_t format)
{
	const struct d2c_format_result *result = &summary->total.formats[format];

	if (!result->written)
		return;
	fprintf(out, "  %s  ", d2c_formats[format]->name);
	print_size(out, result->bytes);
	print_count(out, ": ", result->types, "type");
	print_count(out, ", ", result->functions, "function");
	print_count(out, ", ", result->variables, "variable");
	if (result->sites) {
		print_count(out, ", ", result->sites, "inline site");
		fprintf(out, " (%.1f%% complete)",
			100.0 * (double)result->complete_sites / (double)result->sites);
	}
	if (d2c_formats[format]->has_versions && summary->total.objects == 1)
		fprintf(out, " (version %u)", result->version);
	fputc('\n', out);
	print_losses(out, &result->losses, summary->verbose);
	if (summary->verbose)
		print_losses(out, &result->untyped.list, true);
	else if (result->untyped.count)
		fprintf(out, "       other symbols without a type: %" PRIu64 "\n",
			result->untyped.count);
}

static void print_stage(FILE *out, const struct d2c_result *total, enum d2c_stage stage)
{
	fprintf(out, "  %-9s%9.1f ms", stage_names[stage], 1000 * stage_seconds(total, stage));
	if (stage == D2C_STAGE_SCAN) {
		print_count(out, "  ", total->scan.units, "unit");
		fputs(" in ", out);
		print_size(out, total->scan.dwarf_bytes);
		print_count(out, " of DWARF, ", total->shapes, "distinct record");
	}
	if (stage == D2C_STAGE_DEDUP)
		print_count(out, "  ", total->types, "type");
	for (int format = 0; format < D2C_FORMAT_COUNT; format++)
		if (total->formats[format].seconds[stage] > 0)
			fprintf(out, "  %s %.1f", d2c_formats[format]->name,
				1000 * total->formats[format].seconds[stage]);
	fputc('\n', out);
}

static void print_stages(FILE *out, const struct d2c_summary *summary)
{
	fputs("time by stage, where work in parallel adds up:\n", out);
	if (stage_seconds(&summary->total, D2C_STAGE_SUBTRACT) > 0)
		fprintf(out, "  %-9s%9.1f ms\n", "parent", 1000 * summary->parent_seconds);
	for (int stage = 0; stage < D2C_STAGE_COUNT; stage++)
		if (stage_seconds(&summary->total, stage) > 0)
			print_stage(out, &summary->total, stage);
}

static void print_skipped(FILE *out, const struct d2c_batch *batch)
{
	for (size_t i = 0; i < batch->files.count; i++) {
		if (!batch->files.at[i].skipped)
			continue;
		d2c_print_text(out, batch->files.at[i].path);
		fprintf(out, ": skipped: %s\n", batch->files.at[i].skipped);
	}
}

void d2c_print_summary(FILE *out, const struct d2c_summary *summary)
{
	size_t losses = 0;

	if (summary->one_file && summary->failed)
		return;
	if (summary->verbose)
		print_skipped(out, summary->batch);
	print_heading(out, summary);
	for (int format = 0; format < D2C_FORMAT_COUNT; format++) {
		print_format(out, summary, format);
		losses += summary->total.formats[format].losses.list.count +
			  summary->total.formats[format].untyped.count;
	}
	if (summary->verbose && summary->converted)
		print_stages(out, summary);
	else if (losses)
		fputs("  -v names each loss\n", out);
}

static void write_losses(struct d2c_json *json, const char *key, const struct d2c_losses *losses,
			 bool with_subjects)
{
	struct d2c_loss_group group = { 0 };

	d2c_json_open_array(json, key);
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
	if (result->sites) {
		d2c_json_uint(json, "inline_sites", result->sites);
		d2c_json_uint(json, "complete_inline_sites", result->complete_sites);
	}
	d2c_json_uint(json, "untyped_symbols", result->untyped.count);
	write_losses(json, "losses", &result->losses, with_subjects);
	if (with_subjects)
		write_losses(json, "untyped", &result->untyped.list, true);
	d2c_json_close_object(json);
}

static void write_result(struct d2c_json *json, const struct d2c_result *result, bool with_subjects)
{
	d2c_json_uint(json, "objects", result->objects);
	d2c_json_uint(json, "objects_without_dwarf", result->objects_without_dwarf);
	d2c_json_uint(json, "units", result->scan.units);
	d2c_json_uint(json, "excluded_units", result->scan.excluded_units);
	d2c_json_uint(json, "dwarf_bytes", result->scan.dwarf_bytes);
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++) {
		char key[32];

		snprintf(key, sizeof(key), "kept_%s", d2c_formats[i]->key);
		if (d2c_formats[i]->check_replacing)
			d2c_json_bool(json, key, result->formats[i].kept);
	}
	d2c_json_bool(json, "ambiguous_pointer_tags", result->scan.ambiguous_pointer_tags);
	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		write_format(json, d2c_formats[i]->key, &result->formats[i], with_subjects);
}

static void write_file(struct d2c_json *json, const struct d2c_batch_file *file,
		       const struct d2c_summary *summary)
{
	d2c_json_open_object(json, NULL);
	d2c_json_string(json, "path", file->path);
	if (file->result) {
		d2c_json_string(json, "status", summary->verb);
		write_result(json, file->result, summary->verbose);
	} else if (file->error) {
		d2c_json_string(json, "status", "failed");
		d2c_json_string(json, "error", file->error->text);
	} else {
		d2c_json_string(json, "status", "skipped");
		d2c_json_string(json, "reason", file->skipped);
	}
	d2c_json_close_object(json);
}

void d2c_print_summary_json(const struct d2c_summary *summary)
{
	struct d2c_json json = { .out = stdout, .indent = 2 };

	d2c_json_open_object(&json, NULL);
	d2c_json_uint(&json, summary->verb, summary->converted);
	d2c_json_uint(&json, "skipped", summary->skipped);
	d2c_json_uint(&json, "failed", summary->failed);
	d2c_json_uint(&json, "threads", summary->threads);
	d2c_json_real(&json, "seconds", summary->seconds);
	d2c_json_real(&json, "locked_seconds", summary->total.scan.locked_seconds);

	d2c_json_open_object(&json, "stages");
	d2c_json_real(&json, "parent", summary->parent_seconds);
	for (int stage = 0; stage < D2C_STAGE_COUNT; stage++)
		d2c_json_real(&json, stage_names[stage], stage_seconds(&summary->total, stage));
	d2c_json_close_object(&json);

	d2c_json_open_object(&json, "total");
	write_result(&json, &summary->total, false);
	d2c_json_close_object(&json);

	d2c_json_open_array(&json, "files");
	for (size_t i = 0; i < summary->batch->files.count; i++)
		write_file(&json, &summary->batch->files.at[i], summary);
	d2c_json_close_array(&json);
	d2c_json_close_object(&json);
}

void d2c_print_failure_json(const struct d2c_error *err)
{
	struct d2c_json json = { .out = stdout, .indent = 2 };

	d2c_json_open_object(&json, NULL);
	d2c_json_string(&json, "error", err->text);
	d2c_json_close_object(&json);
}
