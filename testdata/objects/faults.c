/*
 * A preloaded library that spoils the Nth call that changes a file, where N is $FAULT_STEP.
 *
 * $FAULT is "kill" (before the call), "tear" (a kill halfway through a long write) or "full"
 * (half of a long write, then ENOSPC from every call that needs space).
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel tears no write that lies within one page. */
enum {
	LONGEST_ATOMIC_WRITE = 64
};

static long step;

/* Whether the call may go on. It may be told to write fewer bytes. */
static bool proceed(size_t *size)
{
	const char *fault = getenv("FAULT");
	long past = ++step - atol(getenv("FAULT_STEP"));

	if (past < 0)
		return true;
	if (!past && size && *size > LONGEST_ATOMIC_WRITE && strcmp(fault, "kill") != 0) {
		*size /= 2;
		return true;
	}
	if (strcmp(fault, "full") != 0)
		raise(SIGKILL);
	errno = ENOSPC;
	return false;
}

ssize_t write(int fd, const void *bytes, size_t size)
{
	return fd <= STDERR_FILENO || proceed(&size) ? syscall(SYS_write, fd, bytes, size) : -1;
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset)
{
	return proceed(&size) ? syscall(SYS_pwrite64, fd, bytes, size, offset) : -1;
}

ssize_t copy_file_range(int from, off64_t *from_offset, int to, off64_t *to_offset, size_t size,
			unsigned flags)
{
	if (!proceed(&size))
		return -1;
	return syscall(SYS_copy_file_range, from, from_offset, to, to_offset, size, flags);
}

/* Shrinking a file needs no space. */
int ftruncate64(int fd, off64_t size)
{
	proceed(NULL);
	return (int)syscall(SYS_ftruncate, fd, size);
}

int linkat(int from_directory, const char *from, int to_directory, const char *to, int flags)
{
	if (!proceed(NULL))
		return -1;
	return (int)syscall(SYS_linkat, from_directory, from, to_directory, to, flags);
}

int rename(const char *from, const char *to)
{
	return proceed(NULL) ? (int)syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0) : -1;
}
