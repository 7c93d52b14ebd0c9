#include "converter/batch.h"

#include "converter/file.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/texts.h"
#include "support/threads.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	/* A smaller file is over too soon to keep several threads busy. */
	LARGE_FILE = 4 << 20,
	/* A smaller one is scanned on one thread sooner than a kernel is indexed on another. */
	SMALL_CHILD = 1 << 20,
};

static struct d2c_batch_file *add_file(struct d2c_batch *batch, const char *path,
				       const struct stat *status)
{
	struct d2c_batch_file file = { .path = d2c_arena_copy_text(&batch->memory, path,
								   strlen(path)) };

	if (status) {
		file.size = (uint64_t)status->st_size;
		file.device = status->st_dev;
		file.inode = status->st_ino;
	}
	if (!file.path || !D2C_PUSH(&batch->files, file))
		return NULL;
	return &batch->files.at[batch->files.count - 1];
}

static bool add_unreadable(struct d2c_batch *batch, const char *path, int cause)
{
	struct d2c_batch_file *file = add_file(batch, path, NULL);

	if (!file || !(file->error = d2c_arena_alloc(&batch->memory, sizeof(*file->error))))
		return false;
	errno = cause;
	d2c_error_set_errno(file->error, "cannot read");
	return true;
}

static int compare_names(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static int is_child(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* A directory that is being walked. A mount can make it its own descendant. */
struct ancestor {
	const struct stat *status;
	const struct ancestor *parent;
};

static bool add_directory(struct d2c_batch *batch, const char *path, const struct ancestor *self);

static bool add_entry(struct d2c_batch *batch, const char *path, const struct ancestor *parent)
{
	struct d2c_batch_file *file;
	struct stat status;

	if (lstat(path, &status) != 0)
		return add_unreadable(batch, path, errno);
	if (S_ISDIR(status.st_mode))
		return add_directory(batch, path, &(struct ancestor){ &status, parent });
	if (S_ISREG(status.st_mode))
		return add_file(batch, path, &status) != NULL;
	file = add_file(batch, path, NULL);
	if (file)
		file->skipped = S_ISLNK(status.st_mode) ? "a symbolic link" : "not a regular file";
	return file != NULL;
}

/* The system's limit on a path's length bounds the recursion. */
static bool add_directory(struct d2c_batch *batch, const char *path, const struct ancestor *self)
{
	const char *slash = d2c_has_suffix(path, "/") ? "" : "/";
	struct dirent **entries;
	bool ok = true;
	int count;

	for (const struct ancestor *above = self->parent; above; above = above->parent)
		if (d2c_same_inode(above->status, self->status))
			return true;
	count = scandir(path, &entries, is_child, compare_names);
	if (count < 0)
		return add_unreadable(batch, path, errno);
	for (int i = 0; i < count; i++) {
		size_t size = strlen(path) + strlen(entries[i]->d_name) + sizeof("/");
		char *child = malloc(size);

		if (child)
			snprintf(child, size, "%s%s%s", path, slash, entries[i]->d_name);
		ok = ok && child && add_entry(batch, child, self);
		free(child);
		free(entries[i]);
	}
	free(entries);
	return ok;
}

bool d2c_batch_add(struct d2c_batch *batch, const char *path, struct d2c_error *err)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;

	if (exists && S_ISDIR(status.st_mode))
		return add_directory(batch, path, &(struct ancestor){ &status, NULL }) ||
		       d2c_fail_memory(err);

	struct d2c_batch_file *file = add_file(batch, path, exists ? &status : NULL);

	if (!file)
		return d2c_fail_memory(err);
	file->named = true;
	return true;
}

struct run {
	struct d2c_batch *batch;
	const struct d2c_converter *converter;
	D2C_ARRAY(struct d2c_batch_file *) queue; /* the largest first */
	size_t large_count; /* the files at its front that got all the threads */

	pthread_mutex_t lock; /* guards what follows, and the batch's memory */
	struct d2c_progress progress;
	d2c_progress_handler *handle;
	void *context;
};

/* Saves unpacking every compressed file of a tree to see what it holds. */
static bool may_be_object(const char *path)
{
	uint8_t start[EI_NIDENT];

	if (strstr(d2c_base_name(path), ".ko."))
		return true;

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t size = fd < 0 ? -1 : read(fd, start, sizeof(start));

	if (fd >= 0)
		close(fd);
	/* What cannot be read goes on, to be reported. */
	return size < 0 || d2c_is_elf((struct d2c_bytes){ start, (size_t)size });
}

const char *d2c_reason_to_skip(const struct d2c_file *file, bool parent_is_linux)
{
	if (d2c_file_is_archive(file))
		return "an archive";

	const struct d2c_object *object = d2c_file_image(file, 0);

	if (d2c_object_is_debug_file(object))
		return "a separate debug file";
	/* The objects that a module is linked from have a module's sections too. */
	if (d2c_object_is_linux_module(object) && !d2c_has_suffix(object->path, ".o"))
		return NULL;
	if (object->type != ET_EXEC && object->type != ET_DYN)
		return "not an executable, shared object or module";
	/* A kernel's tree also holds vDSOs and the tools of its build. */
	return parent_is_linux ? "not a module, and the parent is a kernel" : NULL;
}

/* More threads would only keep the parent's from a processor, and be waited for if all are busy. */
static bool is_small_child(const struct d2c_file_job *job)
{
	const struct d2c_object *object =
		d2c_file_is_archive(job->file) ? NULL : d2c_file_image(job->file, 0);
	bool has_parent = false;

	for (size_t i = 0; i < D2C_FORMAT_COUNT; i++)
		has_parent |= d2c_converter_parent(job->converter, i) != NULL;
	return has_parent && object && object->type == ET_REL && object->image.size < SMALL_CHILD &&
	       d2c_object_has_dwarf(object);
}

/* Succeeds for a file that turns out to be one to skip. */
static bool try_file(const struct d2c_converter *converter, struct d2c_batch_file *entry,
		     unsigned threads, struct d2c_result *result, struct d2c_error *err)
{
	static const char not_elf[] = "not an ELF file";
	struct d2c_file_job job = { converter, .threads = threads,
				    .is_one_of_many = !converter->options.one_file };

	if (!entry->named && !may_be_object(entry->path))
		entry->skipped = not_elf;
	else if (!entry->named && d2c_is_parent(converter, entry->path))
		entry->skipped = "the parent";
	if (entry->skipped)
		return true;

	double start = d2c_now();
	bool ok = d2c_open_for_conversion(converter, entry->path, &job.file, err);

	d2c_lap(&start, &result->seconds[D2C_STAGE_OPEN]);
	if (!ok && entry->named)
		return d2c_convert_bare_file(&job, entry->path, result, err);
	if (ok && is_small_child(&job))
		job.threads = 1;
	if (ok && !entry->named)
		entry->skipped = d2c_reason_to_skip(job.file, converter->parent_is_linux);
	ok = ok && (entry->skipped || d2c_convert_open_file(&job, result, err));
	d2c_file_close(job.file);
	if (ok || entry->named)
		return ok;
	if (err->code == D2C_ERROR_NOT_ELF)
		entry->skipped = not_elf;
	else if (d2c_lacks_wanted_types(&converter->options, err))
		entry->skipped =
			d2c_reads_container(&converter->options) ? "no such container" : "no DWARF";
	return entry->skipped != NULL;
}

static void *keep(struct d2c_batch *batch, const void *value, size_t size)
{
	void *copy = d2c_arena_alloc(&batch->memory, size);

	return copy ? memcpy(copy, value, size) : NULL;
}

static void free_result(struct d2c_result *result)
{
	if (result)
		d2c_result_free(result);
	free(result);
}

static bool convert_entry(struct run *run, struct d2c_batch_file *entry, unsigned threads,
			  struct d2c_error *err)
{
	/* Taken first, since nothing may fail once the file has changed. */
	struct d2c_result *result = calloc(1, sizeof(*result));
	struct d2c_error failure;

	if (!result)
		return d2c_fail_memory(err);

	bool ok = try_file(run->converter, entry, threads, result, &failure);

	pthread_mutex_lock(&run->lock);
	if (!ok)
		entry->error = keep(run->batch, &failure, sizeof(failure));
	else if (!entry->skipped)
		entry->result = result;
	run->progress.files_done++;
	run->progress.bytes_done += entry->size;
	run->progress.last_path = entry->path;
	if (run->handle)
		run->handle(run->context, &run->progress);
	pthread_mutex_unlock(&run->lock);

	if (!entry->result)
		free_result(result);
	return entry->result || entry->error || entry->skipped || d2c_fail_memory(err);
}

static bool convert_small_file(void *context, unsigned worker, size_t job, struct d2c_error *err)
{
	struct run *run = context;

	(void)worker;
	return convert_entry(run, run->queue.at[run->large_count + job], 1, err);
}

/* The earlier of files[0..count) that is the same file, or NULL; `seen` then lists this one. */
static struct d2c_batch_file *find_twin(struct d2c_table *seen, struct d2c_batch_file *files,
					size_t count, const struct d2c_batch_file *file)
{
	uint32_t hash = d2c_hash_finish(d2c_hash_step(file->device, file->inode));
	struct d2c_probe probe = d2c_table_probe(seen, hash);
	uint32_t id;

	while ((id = d2c_probe_next(&probe)))
		if (files[id - 1].device == file->device && files[id - 1].inode == file->inode)
			return &files[id - 1];
	d2c_table_insert(seen, &probe, (uint32_t)count + 1);
	return NULL;
}

bool d2c_batch_drop_twins(struct d2c_batch *batch, struct d2c_error *err)
{
	struct d2c_batch_file *files = batch->files.at;
	struct d2c_table seen = { 0 };
	size_t kept = 0;

	if (!d2c_table_reserve(&seen, batch->files.count))
		return d2c_fail_memory(err);
	for (size_t i = 0; i < batch->files.count; i++) {
		struct d2c_batch_file *twin =
			files[i].inode ? find_twin(&seen, files, kept, &files[i]) : NULL;

		if (!twin)
			files[kept++] = files[i];
		else if (!twin->named && d2c_has_suffix(twin->path, ".o"))
			*twin = files[i]; /* a walk would pass over a module by that name */
		else
			twin->named |= files[i].named;
	}
	batch->files.count = kept;
	d2c_table_free(&seen);
	return true;
}

static int larger_first(const void *left, const void *right)
{
	const struct d2c_batch_file *a = *(struct d2c_batch_file *const *)left;
	const struct d2c_batch_file *b = *(struct d2c_batch_file *const *)right;

	if (a->size != b->size)
		return a->size > b->size ? -1 : 1;
	return (a > b) - (a < b);
}

static bool fill_queue(struct run *run)
{
	for (size_t i = 0; i < run->batch->files.count; i++) {
		struct d2c_batch_file *file = &run->batch->files.at[i];

		if (file->skipped || file->error)
			continue;
		if (!D2C_PUSH(&run->queue, file))
			return false;
		run->progress.bytes += file->size;
	}
	run->progress.files = run->queue.count;
	if (run->queue.count)
		qsort(run->queue.at, run->queue.count, sizeof(*run->queue.at), larger_first);
	return true;
}

/* Whether one thread would still be at the next file when the others had finished the rest. */
static bool next_needs_all_threads(const struct run *run, unsigned threads)
{
	uint64_t left = run->progress.bytes - run->progress.bytes_done;

	if (run->large_count == run->queue.count)
		return false;

	uint64_t size = run->queue.at[run->large_count]->size;

	return run->queue.count == 1 || (size >= LARGE_FILE && size > left / threads);
}

bool d2c_batch_convert(struct d2c_batch *batch, const struct d2c_converter *converter,
		       d2c_progress_handler *handle, void *context, struct d2c_error *err)
{
	struct run run = { .batch = batch,
			   .converter = converter,
			   .lock = PTHREAD_MUTEX_INITIALIZER,
			   .handle = handle,
			   .context = context };
	unsigned threads = converter->options.threads;
	bool ok = d2c_batch_drop_twins(batch, err) && (fill_queue(&run) || d2c_fail_memory(err));

	while (ok && next_needs_all_threads(&run, threads))
		ok = convert_entry(&run, run.queue.at[run.large_count++], threads, err);
	ok = ok && d2c_run_jobs(threads, run.queue.count - run.large_count, convert_small_file,
				&run, err);
	free(run.queue.at);
	return ok;
}

void d2c_batch_free(struct d2c_batch *batch)
{
	for (size_t i = 0; i < batch->files.count; i++)
		free_result(batch->files.at[i].result);
	free(batch->files.at);
	d2c_arena_free(&batch->memory);
	*batch = (struct d2c_batch){ 0 };
}
