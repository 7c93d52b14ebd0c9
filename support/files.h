/* Whether two names, or two open files, are one file. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static inline bool d2c_same_inode(const struct stat *first, const struct stat *second)
{
	return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

/* Either path may be NULL. */
static inline bool d2c_is_same_file(const char *path, const char *other)
{
	struct stat first, second;

	return path && other && stat(path, &first) == 0 && stat(other, &second) == 0 &&
	       d2c_same_inode(&first, &second);
}

/* Whether the path leads to the open file. */
static inline bool d2c_is_at(int fd, const char *path)
{
	struct stat opened, named;

	return fstat(fd, &opened) == 0 && stat(path, &named) == 0 &&
	       d2c_same_inode(&opened, &named);
}

static inline bool d2c_is_stdin(const char *path)
{
	return strcmp(path, "-") == 0;
}

/* Whether writing one would destroy the other. Either may be NULL, or "-" for a stream. */
static inline bool d2c_would_overwrite(const char *output, const char *input)
{
	if (!output || !input || strcmp(output, "-") == 0)
		return false;
	return d2c_is_stdin(input) ? d2c_is_at(STDIN_FILENO, output)
				   : d2c_is_same_file(output, input);
}
