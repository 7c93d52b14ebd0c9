#include "converter/file.h"

#include "support/clock.h"
#include "support/files.h"
#include "support/threads.h"

#include <stdlib.h>
#include <string.h>

/* A slip on the command line must not replace an input with what was made from it. */
static bool check_destinations(const struct d2c_converter *converter, const char *path,
			       struct d2c_error *err)
{
	const struct d2c_convert_options *options = &converter->options;

	if (d2c_writes_object(options) &&
	    d2c_is_parent(converter, options->output ? options->output : path))
		return d2c_fail(err, "a child cannot be written into its own parent");
	if (d2c_is_same_file(options->output, options->debug_file))
		return d2c_fail(err, "%s is an input; write to another file", options->output);
	for (int format = 0; format < D2C_FORMAT_COUNT; format++) {
		const char *bare = options->formats.requests[format].file;

		if (!bare || strcmp(bare, "-") == 0)
			continue;
		if (d2c_is_same_file(bare, path) || d2c_is_same_file(bare, options->debug_file) ||
		    d2c_is_parent(converter, bare))
			return d2c_fail(err, "%s is an input; write to another file", bare);
	}
	return true;
}

bool d2c_open_for_conversion(const struct d2c_converter *converter, const char *path,
			     struct d2c_file **file, struct d2c_error *err)
{
	const struct d2c_convert_options *options = &converter->options;
	const struct d2c_file_options how = { .output = options->output,
					      .read_only = !d2c_writes_object(options),
					      .strip_signature = options->strip_signature };

	*file = NULL;
	return check_destinations(converter, path, err) && d2c_file_open(path, &how, file, err);
}

struct archive {
	struct d2c_file_job job;
	struct d2c_result *results; /* by member */
};

static bool convert_member(void *context, unsigned worker, size_t member, struct d2c_error *err)
{
	const struct archive *archive = context;
	struct d2c_result *result = &archive->results[member];

	(void)worker;
	if (d2c_convert_image(&archive->job, member, result, err))
		return true;
	if (err->code != D2C_ERROR_NO_DWARF)
		return d2c_fail_within(err, "member %s",
				       d2c_file_image(archive->job.file, member)->member);
	*result = (struct d2c_result){ .objects_without_dwarf = 1 };
	return true;
}

static bool convert_archive(const struct d2c_file_job *job, struct d2c_result *result,
			    struct d2c_error *err)
{
	const struct d2c_convert_options *options = &job->converter->options;
	size_t count = d2c_file_image_count(job->file);
	struct archive archive = { *job, NULL };

	if (d2c_writes_bare_file(options))
		return d2c_fail(err, "an archive gets a container in each member, not a bare one; "
				     "link the members first");
	if (options->debug_file)
		return d2c_fail(err, "an archive cannot have a separate debug file");
	if (count > 1)
		archive.job.threads = 1;
	archive.results = calloc(count + 1, sizeof(*archive.results));
	if (!archive.results)
		return d2c_fail_memory(err);

	bool ok = d2c_run_jobs(job->threads, count, convert_member, &archive, err);

	for (size_t member = 0; member < count; member++) {
		ok = ok && d2c_result_add(result, &archive.results[member],
					  d2c_file_image(job->file, member)->member, err);
		d2c_result_free(&archive.results[member]);
	}
	free(archive.results);
	if (ok && !result->objects)
		return d2c_fail_as(err, D2C_ERROR_NO_DWARF,
				   "no DWARF in any member; compile them with -g");
	return ok;
}

bool d2c_convert_open_file(const struct d2c_file_job *job, struct d2c_result *result,
			   struct d2c_error *err)
{
	if (d2c_file_is_archive(job->file) ? !convert_archive(job, result, err)
					   : !d2c_convert_image(job, 0, result, err))
		return false;

	double start = d2c_now();
	bool ok = !d2c_writes_object(&job->converter->options) || d2c_file_commit(job->file, err);

	d2c_lap(&start, &result->seconds[D2C_STAGE_WRITE]);
	return ok;
}

bool d2c_convert_file(const struct d2c_converter *converter, const char *path,
		      struct d2c_result *result, struct d2c_error *err)
{
	struct d2c_file_job job = { converter, .threads = converter->options.threads };

	*result = (struct d2c_result){ 0 };
	bool ok = d2c_open_for_conversion(converter, path, &job.file, err) &&
		  d2c_convert_open_file(&job, result, err);

	d2c_file_close(job.file);
	return ok;
}
