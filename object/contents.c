#include "object/contents.h"

#include "support/files.h"
#include "support/os.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	READ_STEP = 64 * 1024,
	MAX_UNMAPPED_SIZE = 1024 * 1024 * 1024
};

static bool check_regular(const struct stat *status, struct d2c_error *err)
{
	if (S_ISDIR(status->st_mode))
		return d2c_fail(err, "is a directory");
	return S_ISREG(status->st_mode) || d2c_fail(err, "not a regular file");
}

static bool copy_stdin(int to, struct d2c_error *err)
{
	uint8_t chunk[READ_STEP];

	for (off_t size = 0; size <= MAX_UNMAPPED_SIZE;) {
		ssize_t got = read(STDIN_FILENO, chunk, sizeof(chunk));

		if (got == 0)
			return true;
		if (got > 0 && pwrite(to, chunk, (size_t)got, size) != got)
			return d2c_fail(
				err,
				"no memory for standard input, or past the limit on file sizes");
		if (got > 0)
			size += got;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, -1);
		else if (errno != EINTR)
			return d2c_fail_errno(err, "cannot read standard input");
	}
	return d2c_fail(err, "standard input is past the limit of 1 GiB; name a file");
}

static bool make_stdin_regular(struct d2c_error *err)
{
	struct stat status;
	int copy;
	bool ok;

	if (fstat(STDIN_FILENO, &status) != 0)
		return d2c_fail_errno(err, "cannot read standard input");
	if (S_ISREG(status.st_mode) && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0)
		return true;
	if (isatty(STDIN_FILENO))
		return d2c_fail(err, "standard input is a terminal; redirect it, or name a file");
	copy = d2c_os_open_scratch("standard input");
	if (copy < 0)
		return d2c_fail_errno(err, "cannot keep standard input");
	ok = copy_stdin(copy, err) &&
	     (dup2(copy, STDIN_FILENO) >= 0 || d2c_fail_errno(err, "cannot keep standard input"));
	close(copy);
	return ok;
}

/* Threads may each name it, as both sides of a diff do their parent, but only one may drain it. */
static bool open_stdin(int *fd, struct d2c_error *err)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	bool ok;

	pthread_mutex_lock(&lock);
	ok = make_stdin_regular(err) && ((*fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)) >= 0 ||
					 d2c_fail_errno(err, "cannot open"));
	pthread_mutex_unlock(&lock);
	return ok;
}

bool d2c_open_regular(const char *path, int *fd, struct d2c_error *err)
{
	struct stat status;

	*fd = -1;
	if (d2c_is_stdin(path))
		return open_stdin(fd, err);
	/* Merely opening a device can act on it. */
	if (stat(path, &status) != 0)
		return d2c_fail_errno(err, "cannot open");
	if (!check_regular(&status, err))
		return false;
	*fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return *fd >= 0 || d2c_fail_errno(err, "cannot open");
}

/* Where there are no locks, the file is read all the same. */
void d2c_hold(int fd)
{
	while (!d2c_os_lock_as_reader(fd) && errno == EINTR)
		continue;
}

static bool read_to_end(int fd, struct d2c_buffer *buffer, struct d2c_error *err)
{
	while (buffer->size <= MAX_UNMAPPED_SIZE) {
		ssize_t got;

		if (!d2c_buffer_reserve(buffer, READ_STEP))
			return d2c_fail_memory(err);
		got = pread(fd, buffer->data + buffer->size, READ_STEP, (off_t)buffer->size);
		if (got == 0)
			return true;
		if (got > 0)
			buffer->size += (size_t)got;
		else if (errno != EINTR)
			return d2c_fail_errno(err, "cannot read");
	}
	return d2c_fail(err, "cannot be mapped, and is larger than 1 GiB");
}

bool d2c_contents_of(int fd, struct d2c_contents *out, struct d2c_error *err)
{
	struct d2c_buffer buffer = { 0 };
	struct stat status;
	void *mapping;

	*out = (struct d2c_contents){ 0 };
	if (fstat(fd, &status) != 0)
		return d2c_fail_errno(err, "cannot read");
	if (!check_regular(&status, err))
		return false;
	if ((uint64_t)status.st_size > SIZE_MAX / 2)
		return d2c_fail(err, "too large for this machine's address space");
	mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (mapping != MAP_FAILED) {
		*out = (struct d2c_contents){
			{ mapping, (size_t)status.st_size }, true, fd, .modified = status.st_mtim
		};
		return true;
	}
	if (errno == ENOMEM)
		return d2c_fail_memory(err);
	if (!read_to_end(fd, &buffer, err)) {
		d2c_buffer_free(&buffer);
		return false;
	}
	out->bytes = d2c_buffer_bytes(&buffer);
	return true;
}

bool d2c_contents_read(const char *path, struct d2c_contents *out, struct d2c_error *err)
{
	bool ok;
	int fd;

	*out = (struct d2c_contents){ 0 };
	if (!d2c_open_regular(path, &fd, err))
		return false;
	d2c_hold(fd);
	ok = d2c_contents_of(fd, out, err);
	out->owns_fd = out->mapped;
	if (!out->owns_fd)
		close(fd);
	return ok;
}

bool d2c_contents_decompress(const char *path, struct d2c_contents *contents,
			     const struct d2c_codec **codec, struct d2c_error *err)
{
	struct d2c_buffer image = { 0 };
	bool ok = d2c_find_codec(contents->bytes, codec, err);

	if (!*codec)
		return ok;
	ok = d2c_decompress_elf(*codec, path, contents->bytes, &image, err);
	return d2c_contents_replace(contents, &image, ok, err);
}

bool d2c_contents_replace(struct d2c_contents *contents, struct d2c_buffer *made, bool ok,
			  struct d2c_error *err)
{
	if (!d2c_contents_check(contents, err) || !ok) {
		d2c_buffer_free(made);
		return false;
	}
	d2c_contents_free(contents);
	contents->bytes = d2c_buffer_bytes(made);
	return true;
}

bool d2c_contents_check(const struct d2c_contents *contents, struct d2c_error *err)
{
	struct stat now;

	if (!contents->mapped)
		return true;
	if (fstat(contents->fd, &now) != 0)
		return d2c_fail_errno(err, "cannot read");
	return ((uint64_t)now.st_size == contents->bytes.size &&
		now.st_mtim.tv_sec == contents->modified.tv_sec &&
		now.st_mtim.tv_nsec == contents->modified.tv_nsec) ||
	       d2c_fail(err, D2C_CHANGED_MEANWHILE);
}

void d2c_contents_free(struct d2c_contents *contents)
{
	if (contents->owns_fd)
		close(contents->fd);
	if (contents->mapped)
		munmap((void *)contents->bytes.data, contents->bytes.size);
	else
		free((void *)contents->bytes.data);
	*contents = (struct d2c_contents){ 0 };
}
