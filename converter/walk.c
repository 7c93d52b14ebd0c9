/* Gathering a batch's files. */
#include "converter/batch.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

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

static bool add_entry(struct d2c_batch *batch, const FTSENT *entry)
{
	struct d2c_batch_file *file;

	switch (entry->fts_info) {
	case FTS_D:
	case FTS_DP:
	case FTS_DC:
		return true;
	case FTS_DNR:
	case FTS_ERR:
	case FTS_NS:
		return add_unreadable(batch, entry->fts_path, entry->fts_errno);
	case FTS_F:
		return add_file(batch, entry->fts_path, entry->fts_statp) != NULL;
	default:
		file = add_file(batch, entry->fts_path, NULL);
		if (file)
			file->skipped = entry->fts_info == FTS_DEFAULT ? "not a regular file"
								       : "a symbolic link";
		return file != NULL;
	}
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_directory(struct d2c_batch *batch, const char *path)
{
	char *roots[] = { (char *)path, NULL };
	FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
	const FTSENT *entry;
	bool ok = true;

	if (!walk)
		return add_unreadable(batch, path, errno);
	while (ok && (errno = 0, entry = fts_read(walk)))
		ok = add_entry(batch, entry);
	if (ok && errno)
		ok = add_unreadable(batch, path, errno);
	fts_close(walk);
	return ok;
}

bool d2c_batch_add(struct d2c_batch *batch, const char *path, struct d2c_error *err)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;

	if (exists && S_ISDIR(status.st_mode))
		return add_directory(batch, path) || d2c_fail_memory(err);

	struct d2c_batch_file *file = add_file(batch, path, exists ? &status : NULL);

	if (!file)
		return d2c_fail_memory(err);
	file->named = true;
	return true;
}
