/*
 * What POSIX lacks, or leaves open. Linux has all of it; each comment says what happens elsewhere.
 *
 * A failure sets errno.
 */
#pragma once

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* How many CPUs this process may use, or else how many are online; at least 1. */
unsigned d2c_cpu_count(void);
/* Starts a thread, on another CPU than the caller's if there is one. Elsewhere, on any. */
bool d2c_os_start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument);
/* The calling thread's id, or else the process's. */
pid_t d2c_os_thread_id(void);
/* Keeps argv[0] for the next two. Only the first call counts. */
void d2c_os_note_invocation(const char *argv0);
const char *d2c_os_program_name(void);
/* The path of the running program. Elsewhere it is searched for, as the shell did. */
bool d2c_os_own_path(char path[static PATH_MAX]);
/* What an errno value means. The text may be put in `room`. */
const char *d2c_os_error_text(int code, char *room, size_t size);
/* Takes whole pages out of the resident set. Those that are not a file's may turn to zeros. */
void d2c_os_release_pages(const void *start, size_t size);
/* Zeros that take memory only in the small pages that are written. NULL on failure. */
void *d2c_os_map_zeros(size_t count, size_t element_size);
void d2c_os_unmap(void *start, size_t size);
/* The path of the file that is mapped at an address. Elsewhere this fails. */
bool d2c_os_mapped_path(const void *address, char path[static PATH_MAX]);

/* Waits for a lock that belongs to the open file, not to the process: flock(), as on any Unix. */
bool d2c_os_lock(int fd, bool exclusive);
/*
 * Locks of another kind, which flock() does not see; they too last until the file is closed. A
 * reader waits for its own, and a writer's fails with EAGAIN or EACCES. Elsewhere: ENOTSUP.
 */
bool d2c_os_lock_as_reader(int fd);
bool d2c_os_try_lock_as_writer(int fd);
/* Creates a file for writing that has no name until it is linked. -1 where that cannot be done. */
int d2c_os_open_unnamed(const char *directory, mode_t mode);
bool d2c_os_link_unnamed(int fd, const char *path);
/* Creates a file that lies only in memory, or else a temporary one without a name; or gives -1. */
int d2c_os_open_scratch(const char *purpose);
/* Has the kernel copy bytes to the position of `to`. Returns how many it did, which may be none. */
size_t d2c_os_copy_range(int from, uint64_t offset, int to, size_t size);

/* Extended attributes, as Linux's calls give them. Elsewhere these fail with ENOTSUP. */
enum {
	D2C_MAX_XATTR_SIZE = 64 * 1024 /* of a value, and of the list of names */
};

ssize_t d2c_os_list_xattrs(int fd, void *names, size_t size);
ssize_t d2c_os_get_xattr(int fd, const char *name, void *value, size_t size);
bool d2c_os_set_xattr(int fd, const char *name, const void *value, size_t size);
bool d2c_os_remove_xattr(int fd, const char *name);
