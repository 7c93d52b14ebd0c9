#include "object/write/output.h"

#include "support/files.h"
#include "support/os.h"
#include "support/texts.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	PERMISSION_BITS = 0777,
	NEW_FILE_MODE = 0666,
	MAX_LINKS = 40,
	MAX_NAME_ATTEMPTS = 1000
};

static bool fail_writing(const struct d2c_output *out, struct d2c_error *err)
{
	if (strcmp(out->name, "-") == 0)
		return d2c_fail_errno(err, "cannot write to standard output");
	return d2c_fail_errno(err, "cannot write %s", out->name);
}

/* Sets `to` to the path of `name` in the directory of `path`. The two may be one buffer. */
static bool sibling(char *to, const char *path, const char *name)
{
	const char *slash = strrchr(path, '/');
	size_t kept = slash && *name != '/' ? (size_t)(slash - path) + 1 : 0;
	size_t length = strlen(name);

	if (kept + length >= PATH_MAX) {
		errno = ENAMETOOLONG;
		return false;
	}
	memmove(to, path, kept);
	memcpy(to + kept, name, length + 1);
	return true;
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static bool follow_links(char *path, const char *name)
{
	if (!sibling(path, "", name))
		return false;
	for (int i = 0; i < MAX_LINKS; i++) {
		char target[PATH_MAX];
		ssize_t length = readlink(path, target, sizeof(target) - 1);

		if (length < 0)
			return errno == EINVAL || errno == ENOENT;
		target[length] = '\0';
		if (!sibling(path, path, target))
			return false;
	}
	errno = ELOOP;
	return false;
}

static bool is_stdout(const char *name)
{
	return strcmp(name, "-") == 0 || d2c_is_at(STDOUT_FILENO, name);
}

bool d2c_outputs_collide(const char *name, const char *other)
{
	char first[PATH_MAX], second[PATH_MAX];

	if (!name || !other || d2c_is_same_file(name, "/dev/null") ||
	    d2c_is_same_file(other, "/dev/null"))
		return false;
	if (is_stdout(name) || is_stdout(other))
		return is_stdout(name) && is_stdout(other);
	return follow_links(first, name) && follow_links(second, other) &&
	       strcmp(d2c_base_name(first), d2c_base_name(second)) == 0 &&
	       sibling(first, first, ".") && sibling(second, second, ".") &&
	       d2c_is_same_file(first, second);
}

/* Names the file, or creates it if it is not open yet. */
static bool claim(struct d2c_output *out, const char *path)
{
	if (out->fd >= 0)
		return d2c_os_link_unnamed(out->fd, path);
	out->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, out->mode);
	return out->fd >= 0;
}

/* Under the lock the name can be fixed, and a file that has it was left by a run that died. */
static bool take_temporary_name(struct d2c_output *out)
{
	char name[64], path[PATH_MAX];
	struct stat status;
	bool fixed = out->locked && stat(out->path, &status) == 0;

	for (int attempt = 0; attempt < MAX_NAME_ATTEMPTS; attempt++) {
		if (fixed && !attempt)
			snprintf(name, sizeof(name), ".dwarf2ctf-%ju", (uintmax_t)status.st_ino);
		else
			snprintf(name, sizeof(name), ".dwarf2ctf-%d-%d", (int)d2c_os_thread_id(),
				 attempt);
		if (!sibling(path, out->path, name))
			return false;
		if (fixed && !attempt)
			unlink(path);
		if (claim(out, path))
			return sibling(out->temporary, "", path);
		if (errno != EEXIST)
			return false;
	}
	return false;
}

static bool create_beside(struct d2c_output *out)
{
	char directory[PATH_MAX];

	if (!follow_links(out->path, out->name) || !sibling(directory, out->path, "."))
		return false;
	out->fd = d2c_os_open_unnamed(directory, out->mode);
	return out->fd >= 0 || take_temporary_name(out);
}

bool d2c_output_open(const char *name, struct d2c_output *out, struct d2c_error *err)
{
	bool dash = !out->locked && strcmp(name, "-") == 0;
	struct stat status;
	bool exists = !dash && !out->locked && stat(name, &status) == 0;

	out->name = name;
	out->fd = -1;
	out->direct = true;
	if (dash || (exists && d2c_is_at(STDOUT_FILENO, name))) {
		out->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else if (exists && (!S_ISREG(status.st_mode) || !status.st_nlink)) {
		out->fd = open(name, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NOCTTY);
	} else {
		out->direct = false;
		return create_beside(out) || fail_writing(out, err);
	}
	return out->fd >= 0 || fail_writing(out, err);
}

bool d2c_output_write(struct d2c_output *out, struct d2c_bytes bytes, struct d2c_error *err)
{
	for (size_t done = 0; done < bytes.size;) {
		ssize_t written = write(out->fd, bytes.data + done, bytes.size - done);

		if (written >= 0)
			done += (size_t)written;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = out->fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return fail_writing(out, err);
	}
	return true;
}

/* The kernel copies what it can: the mapping stays untouched, and blocks may be shared. */
bool d2c_output_copy(struct d2c_output *out, struct d2c_bytes bytes, int source, uint64_t offset,
		     struct d2c_error *err)
{
	size_t copied = source < 0 ? 0 : d2c_os_copy_range(source, offset, out->fd, bytes.size);

	if (copied)
		bytes = (struct d2c_bytes){ bytes.data + copied, bytes.size - copied };
	return d2c_output_write(out, bytes, err);
}

bool d2c_output_finish(struct d2c_output *out, struct d2c_error *err)
{
	int fd = out->fd;

	if (!out->direct && !*out->temporary && !take_temporary_name(out))
		return fail_writing(out, err);
	out->fd = -1;
	if (close(fd) != 0 || (!out->direct && rename(out->temporary, out->path) != 0))
		return fail_writing(out, err);
	*out->temporary = '\0';
	return true;
}

void d2c_output_close(struct d2c_output *out)
{
	if (out->fd >= 0)
		close(out->fd);
	if (*out->temporary)
		unlink(out->temporary);
}

static bool keep_mode(const struct d2c_output *out, struct d2c_error *err)
{
	struct stat old;

	return out->direct || stat(out->path, &old) != 0 ||
	       fchmod(out->fd, old.st_mode & PERMISSION_BITS) == 0 || errno == EPERM ||
	       fail_writing(out, err);
}

bool d2c_write_bare_file(const char *path, struct d2c_bytes bytes, struct d2c_error *err)
{
	struct d2c_output out = { .mode = NEW_FILE_MODE };
	bool ok = d2c_output_open(path, &out, err) && keep_mode(&out, err) &&
		  d2c_output_write(&out, bytes, err) && d2c_output_finish(&out, err);

	d2c_output_close(&out);
	return ok;
}
