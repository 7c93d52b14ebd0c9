/* Whether two names, or two open files, are one file. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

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
