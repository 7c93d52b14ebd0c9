#include "support/os.h"

#include "support/bytes.h"
#include "support/texts.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __linux__
#include <sched.h>
#include <sys/xattr.h>
#define ON_LINUX(call, elsewhere) (call)
#else
#define ON_LINUX(call, elsewhere) (elsewhere)
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter): most fallbacks use none */

#define FAIL_WITH(code) (errno = (code), -1)

unsigned d2c_cpu_count(void)
{
	long count;

#ifdef __linux__
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
		return (unsigned)CPU_COUNT(&allowed);
#endif
	count = sysconf(_SC_NPROCESSORS_ONLN);
	return count > 0 ? (unsigned)count : 1;
}

#ifdef __linux__
/*
 * Linux may queue a new thread behind its creator, and leave it there for many milliseconds while
 * other CPUs idle. Taking the creator's CPU out of its set for a moment moves it.
 */
static void move_away(pthread_t thread)
{
	cpu_set_t allowed, others;
	int own = sched_getcpu();

	if (own < 0 || sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
		return;
	others = allowed;
	CPU_CLR(own, &others);
	if (pthread_setaffinity_np(thread, sizeof(others), &others) == 0)
		pthread_setaffinity_np(thread, sizeof(allowed), &allowed);
}
#endif

bool d2c_os_start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
	int code = pthread_create(thread, NULL, run, argument);

	if (code)
		return FAIL_WITH(code) == 0;
	ON_LINUX(move_away(*thread), (void)0);
	return true;
}

pid_t d2c_os_thread_id(void)
{
	return ON_LINUX(gettid(), getpid());
}

static const char *invocation;

void d2c_os_note_invocation(const char *argv0)
{
	if (!invocation)
		invocation = argv0;
}

const char *d2c_os_program_name(void)
{
	return invocation ? d2c_base_name(invocation) : "dwarf2ctf";
}

bool d2c_os_own_path(char path[static PATH_MAX])
{
	const char *directories = getenv("PATH");
	char candidate[PATH_MAX];

	if (ON_LINUX(realpath("/proc/self/exe", path) != NULL, false))
		return true;
	if (invocation && strchr(invocation, '/'))
		return realpath(invocation, path) != NULL;
	while (invocation && directories) {
		int length = (int)strcspn(directories, ":");

		snprintf(candidate, sizeof(candidate), "%.*s%s%s", length, directories,
			 length ? "/" : "", invocation);
		if (access(candidate, X_OK) == 0)
			return realpath(candidate, path) != NULL;
		directories = directories[length] ? directories + length + 1 : NULL;
	}
	return FAIL_WITH(ENOENT) == 0;
}

/* glibc's strerror_r() returns the text, and POSIX's a status. */
const char *d2c_os_error_text(int code, char *room, size_t size)
{
#ifdef __GLIBC__
	return strerror_r(code, room, size);
#else
	return strerror_r(code, room, size) == 0 ? room : "Unknown error";
#endif
}

/* On Linux, posix_madvise() ignores this advice. */
void d2c_os_release_pages(const void *start, size_t size)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	size_t skipped = d2c_align_up((uintptr_t)start, page) - (uintptr_t)start;

	if (size <= skipped)
		return;

	void *first = (char *)start + skipped;

	size = (size - skipped) / page * page;
	ON_LINUX(madvise(first, size, MADV_DONTNEED),
		 posix_madvise(first, size, POSIX_MADV_DONTNEED));
}

void *d2c_os_map_zeros(size_t count, size_t element_size)
{
	size_t size = count <= SIZE_MAX / element_size ? count * element_size : SIZE_MAX;
	void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);

	if (start == MAP_FAILED)
		return NULL;
#ifdef MADV_NOHUGEPAGE
	madvise(start, size, MADV_NOHUGEPAGE);
#endif
	return start;
}

void d2c_os_unmap(void *start, size_t size)
{
	munmap(start, size);
}

bool d2c_os_mapped_path(const void *address, char path[static PATH_MAX])
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[PATH_MAX];
	bool found = false;

	while (maps && !found && fgets(line, sizeof(line), maps)) {
		const char *name = strchr(line, '/');
		char *rest;

		found = name && (uintptr_t)address >= strtoull(line, &rest, 16) &&
			(uintptr_t)address < strtoull(rest + 1, NULL, 16);
		if (found)
			snprintf(path, PATH_MAX, "%.*s", (int)strcspn(name, "\n"), name);
	}
	if (maps)
		fclose(maps);
	return found;
}

bool d2c_os_lock(int fd, bool exclusive)
{
	return flock(fd, exclusive ? LOCK_EX : LOCK_SH) == 0;
}

bool d2c_os_lock_as_reader(int fd)
{
	return ON_LINUX(fcntl(fd, F_OFD_SETLKW, &(struct flock){ .l_type = F_RDLCK }),
			FAIL_WITH(ENOTSUP)) == 0;
}

bool d2c_os_try_lock_as_writer(int fd)
{
	return ON_LINUX(fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK }),
			FAIL_WITH(ENOTSUP)) == 0;
}

/* Without /proc, the file could never be given a name. */
int d2c_os_open_unnamed(const char *directory, mode_t mode)
{
	return ON_LINUX(access("/proc/self/fd", X_OK) == 0
				? open(directory, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode)
				: -1,
			FAIL_WITH(ENOTSUP));
}

bool d2c_os_link_unnamed(int fd, const char *path)
{
	char self[sizeof("/proc/self/fd/-2147483648")];

	snprintf(self, sizeof(self), "/proc/self/fd/%d", fd);
	return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

int d2c_os_open_scratch(const char *purpose)
{
#ifdef __linux__
	return memfd_create(purpose, MFD_CLOEXEC);
#else
	FILE *file = tmpfile();
	int fd = file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;

	if (file)
		fclose(file);
	return fd;
#endif
}

size_t d2c_os_copy_range(int from, uint64_t offset, int to, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t copied = ON_LINUX(copy_file_range(from, &(off_t){ (off_t)(offset + done) },
							  to, NULL, size - done, 0),
					  0);

		if (copied <= 0)
			break;
		done += (size_t)copied;
	}
	return done;
}

ssize_t d2c_os_list_xattrs(int fd, void *names, size_t size)
{
	return ON_LINUX(flistxattr(fd, names, size), FAIL_WITH(ENOTSUP));
}

ssize_t d2c_os_get_xattr(int fd, const char *name, void *value, size_t size)
{
	return ON_LINUX(fgetxattr(fd, name, value, size), FAIL_WITH(ENOTSUP));
}

bool d2c_os_set_xattr(int fd, const char *name, const void *value, size_t size)
{
	return ON_LINUX(fsetxattr(fd, name, value, size, 0), FAIL_WITH(ENOTSUP)) == 0;
}

bool d2c_os_remove_xattr(int fd, const char *name)
{
	return ON_LINUX(fremovexattr(fd, name), FAIL_WITH(ENOTSUP)) == 0;
}

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
