/* The summary for people to read. */
#include "cli/summary.h"
#include "inspect/text.h"

#include <inttypes.h>
#include <string.h>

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
		print_count(out, ": converted ", total->scan.units, "unit");
	} else {
		print_count(out, "converted ", summary->converted, "file");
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

static void print_format(FILE *out, const struct d2c_summary *summary, enum d2c_format format)
{
	const struct d2c_format_result *result = &summary->total.formats[format];

	if (!result->written)
		return;
	fprintf(out, "  %s  ", d2c_format_name(format));
	print_size(out, result->bytes);
	print_count(out, ": ", result->types, "type");
	print_count(out, ", ", result->functions, "function");
	print_count(out, ", ", result->variables, "variable");
	if (format == D2C_FORMAT_CTF && summary->total.objects == 1)
		fprintf(out, " (version %u)", result->version);
	fputc('\n', out);
	print_losses(out, &result->losses, summary->verbose);
}

static void print_stage(FILE *out, const struct d2c_result *total, enum d2c_stage stage)
{
	fprintf(out, "  %-9s%9.1f ms", d2c_stage_name(stage),
		1000 * d2c_stage_seconds(total, stage));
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
			fprintf(out, "  %s %.1f", d2c_format_name(format),
				1000 * total->formats[format].seconds[stage]);
	fputc('\n', out);
}

static void print_stages(FILE *out, const struct d2c_summary *summary)
{
	fputs("time by stage, where work in parallel adds up:\n", out);
	if (d2c_stage_seconds(&summary->total, D2C_STAGE_SUBTRACT) > 0)
		fprintf(out, "  %-9s%9.1f ms\n", "parent", 1000 * summary->parent_seconds);
	for (int stage = 0; stage < D2C_STAGE_COUNT; stage++)
		if (d2c_stage_seconds(&summary->total, stage) > 0)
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
	const struct d2c_format_result *formats = summary->total.formats;

	if (summary->one_file && summary->failed)
		return;
	if (summary->verbose)
		print_skipped(out, summary->batch);
	print_heading(out, summary);
	for (int format = 0; format < D2C_FORMAT_COUNT; format++)
		print_format(out, summary, format);
	if (summary->verbose && summary->converted)
		print_stages(out, summary);
	else if (formats[D2C_FORMAT_CTF].losses.list.count +
		 formats[D2C_FORMAT_BTF].losses.list.count)
		fputs("  -v names each loss\n", out);
}
