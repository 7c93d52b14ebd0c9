/* Opening a file, finding the images in it, and choosing how the changed file is written. */
#include "object/write/file.h"

#include "object/contents.h"
#include "object/write/archive.h"
#include "object/write/attributes.h"
#include "object/write/output.h"
#include "object/write/tail.h"
#include "support/files.h"
#include "support/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A signed module ends with the signature, a record that ends with its length, and this. */
#define SIGNATURE_MAGIC "~Module signature appended~\n"

enum {
	SIGNATURE_RECORD_SIZE = 12,
	/* Not forever: the reader may be a pager, or a handle of the very thread that waits. */
	MILLISECONDS_FOR_READERS = 10000,
};

struct image {
	struct d2c_edits edits;
	size_t member;		   /* in an archive */
	struct d2c_buffer changed; /* the whole new image, if it had to be put together */
};

struct d2c_file {
	char *path;
	char *output; /* NULL: in place */
	bool strip_signature, compact;
	int fd;
	struct stat status;	       /* before it was read */
	struct d2c_contents contents;  /* decompressed */
	const struct d2c_codec *codec; /* NULL unless it is compressed */
	bool is_signed, is_archive;
	struct d2c_archive archive;
	D2C_ARRAY(struct image) images;
};

/* Another hard link is another name: a copy replaces it, and the input stays as it is. */
static bool is_same_name(const char *path, const char *output)
{
	char real_path[PATH_MAX], real_output[PATH_MAX];

	return strcmp(output, "-") != 0 && realpath(path, real_path) &&
	       realpath(output, real_output) && strcmp(real_path, real_output) == 0;
}

/* Some network file systems have no locks, or none for a file that is only open for reading. */
static bool lock(int fd, bool exclusive, struct d2c_error *err)
{
	while (!d2c_os_lock(fd, exclusive)) {
		if (errno == ENOLCK || errno == ENOTSUP || errno == ENOSYS || errno == EBADF)
			break;
		if (errno != EINTR)
			return d2c_fail_errno(err, "cannot lock");
	}
	return true;
}

static bool open_locked(struct d2c_file *file, bool read_only, struct d2c_error *err)
{
	if (d2c_is_stdin(file->path) && !read_only && !file->output)
		return d2c_fail(
			err, "standard input cannot be changed in place; name an output with -o");
	for (;;) {
		if (!d2c_open_regular(file->path, &file->fd, err))
			return false;
		if (read_only || d2c_is_stdin(file->path)) {
			d2c_hold(file->fd);
			return true;
		}
		if (file->output && is_same_name(file->path, file->output)) {
			free(file->output);
			file->output = NULL;
		}
		if (!lock(file->fd, !file->output, err))
			return false;
		/* The run that held the lock may have renamed a new file over this one. */
		if (d2c_is_at(file->fd, file->path))
			return true;
		close(file->fd);
	}
}

static struct d2c_bytes without_signatures(struct d2c_bytes bytes)
{
	const size_t magic_size = strlen(SIGNATURE_MAGIC);
	const size_t fixed_size = SIGNATURE_RECORD_SIZE + magic_size;

	while (bytes.size >= fixed_size) {
		const uint8_t *magic = bytes.data + bytes.size - magic_size;
		uint32_t length = d2c_load32(magic - sizeof(length), true);

		if (memcmp(magic, SIGNATURE_MAGIC, magic_size) != 0)
			break;
		bytes.size -= fixed_size + (length <= bytes.size - fixed_size ? length : 0);
	}
	return bytes;
}

static bool add_image(struct d2c_file *file, struct d2c_bytes bytes, size_t member,
		      const char *member_name, struct d2c_error *err)
{
	struct image image = { .member = member };

	if (!D2C_RESERVE(&file->images, file->images.count + 1))
		return d2c_fail_memory(err);
	if (!d2c_object_from_memory(bytes, file->path, member_name, &image.edits.object, err))
		return false;
	file->images.at[file->images.count++] = image;
	return true;
}

static bool read_members(struct d2c_file *file, struct d2c_error *err)
{
	if (!d2c_archive_read(file->contents.bytes, &file->archive, err))
		return false;
	for (size_t i = 0; i < file->archive.members.count; i++) {
		const struct d2c_member *member = &file->archive.members.at[i];

		if (d2c_is_elf(member->contents) &&
		    !add_image(file, member->contents, i, member->name, err))
			return d2c_fail_within(err, "%s", member->name);
	}
	return true;
}

static bool read_images(struct d2c_file *file, struct d2c_error *err)
{
	struct d2c_bytes image;

	if (fstat(file->fd, &file->status) != 0)
		return d2c_fail_errno(err, "cannot read");
	if (!d2c_contents_of(file->fd, &file->contents, err) ||
	    !d2c_contents_decompress(file->path, &file->contents, &file->codec, err))
		return false;
	file->is_archive = d2c_is_archive(file->contents.bytes);
	if (file->is_archive)
		return read_members(file, err);
	image = without_signatures(file->contents.bytes);
	file->is_signed = image.size != file->contents.bytes.size;
	if (!add_image(file, image, 0, NULL, err))
		return false;
	if (file->contents.mapped)
		file->images.at[0].edits.object->fd = file->fd;
	return true;
}

bool d2c_file_open(const char *path, const struct d2c_file_options *options, struct d2c_file **out,
		   struct d2c_error *err)
{
	struct d2c_file *file = calloc(1, sizeof(*file));
	bool ok;

	*out = NULL;
	if (!file)
		return d2c_fail_memory(err);
	file->fd = -1;
	file->path = strdup(path);
	file->output = options->output ? strdup(options->output) : NULL;
	file->strip_signature = options->strip_signature;
	file->compact = options->compact;
	if (!file->path || (options->output && !file->output))
		ok = d2c_fail_memory(err);
	else
		ok = open_locked(file, options->read_only, err) && read_images(file, err);
	if (ok)
		*out = file;
	else
		d2c_file_close(file);
	return ok;
}

void d2c_file_close(struct d2c_file *file)
{
	if (!file)
		return;
	for (size_t i = 0; i < file->images.count; i++) {
		d2c_object_close(file->images.at[i].edits.object);
		d2c_edits_free(&file->images.at[i].edits);
		d2c_buffer_free(&file->images.at[i].changed);
	}
	free(file->images.at);
	d2c_archive_free(&file->archive);
	d2c_contents_free(&file->contents);
	if (file->fd >= 0)
		close(file->fd);
	free(file->path);
	free(file->output);
	free(file);
}

bool d2c_file_is_archive(const struct d2c_file *file)
{
	return file->is_archive;
}

size_t d2c_file_image_count(const struct d2c_file *file)
{
	return file->images.count;
}

struct d2c_object *d2c_file_image(const struct d2c_file *file, size_t image)
{
	return file->images.at[image].edits.object;
}

struct d2c_edits *d2c_file_edits(struct d2c_file *file, size_t image)
{
	return &file->images.at[image].edits;
}

bool d2c_file_check(const struct d2c_file *file, struct d2c_error *err)
{
	return d2c_contents_check(&file->contents, err);
}

/* The part of the old image between the ELF header and the tail. */
static struct d2c_bytes middle_of(const struct d2c_edits *edits, const struct d2c_tail *tail)
{
	return (struct d2c_bytes){ edits->object->image.data + tail->header_size,
				   tail->offset - tail->header_size };
}

static bool assemble(struct image *image, struct d2c_error *err)
{
	struct d2c_tail tail;
	bool ok = d2c_build_tail(&image->edits, &tail, err);

	if (ok) {
		struct d2c_bytes middle = middle_of(&image->edits, &tail);

		d2c_buffer_reserve(&image->changed, tail.offset + tail.bytes.size);
		d2c_put_bytes(&image->changed, tail.header, tail.header_size);
		d2c_put_bytes(&image->changed, middle.data, middle.size);
		d2c_put_bytes(&image->changed, tail.bytes.data, tail.bytes.size);
		ok = !image->changed.failed || d2c_fail_memory(err);
	}
	d2c_buffer_free(&tail.bytes);
	return ok;
}

static bool build_archive(struct d2c_file *file, struct d2c_buffer *out, struct d2c_error *err)
{
	for (size_t i = 0; i < file->images.count; i++) {
		struct image *image = &file->images.at[i];
		struct d2c_member *member = &file->archive.members.at[image->member];

		if (!image->edits.changed)
			continue;
		if (!assemble(image, err))
			return d2c_fail_within(err, "%s", member->name);
		member->contents = d2c_buffer_bytes(&image->changed);
		/* A small member's section table takes more memory than its bytes. */
		d2c_edits_free(&image->edits);
		image->edits = (struct d2c_edits){ .object = image->edits.object };
	}
	return d2c_archive_write(&file->archive, out, err);
}

static bool write_assembled(struct d2c_file *file, struct d2c_output *out, struct d2c_error *err)
{
	struct image *image = file->images.at;
	struct d2c_buffer whole = { 0 };
	bool ok;

	if (file->is_archive)
		ok = build_archive(file, &whole, err);
	else
		ok = assemble(image, err) &&
		     d2c_compress(file->codec, d2c_buffer_bytes(&image->changed), &whole, err);
	ok = ok && d2c_output_write(out, d2c_buffer_bytes(&whole), err);
	d2c_buffer_free(&whole);
	return ok;
}

static bool write_plain(const struct d2c_edits *edits, struct d2c_output *out,
			struct d2c_error *err)
{
	struct d2c_tail tail;
	bool ok = d2c_build_tail(edits, &tail, err) &&
		  d2c_output_write(out, (struct d2c_bytes){ tail.header, tail.header_size }, err) &&
		  d2c_output_copy(out, middle_of(edits, &tail), edits->object->fd, tail.header_size,
				  err) &&
		  d2c_output_write(out, d2c_buffer_bytes(&tail.bytes), err);

	d2c_buffer_free(&tail.bytes);
	return ok;
}

static bool write_unchanged(const struct d2c_file *file, struct d2c_output *out,
			    struct d2c_error *err)
{
	struct d2c_contents stored = { 0 };
	bool ok;

	if (!file->codec)
		return d2c_output_copy(out, file->contents.bytes, file->fd, 0, err);
	ok = d2c_contents_of(file->fd, &stored, err) && d2c_output_write(out, stored.bytes, err);
	d2c_contents_free(&stored);
	return ok;
}

static bool write_contents(struct d2c_file *file, bool changed, struct d2c_output *out,
			   struct d2c_error *err)
{
	if (!changed)
		return write_unchanged(file, out, err);
	if (!file->is_archive && !file->codec)
		return write_plain(&file->images.at[0].edits, out, err);
	return write_assembled(file, out, err);
}

/* A copy of standard input has the mode that a linker gives. Others start as their owner's only. */
static mode_t first_mode(const struct d2c_file *file)
{
	if (!d2c_is_stdin(file->path))
		return S_IRUSR | S_IWUSR;
	return file->is_archive || file->images.at[0].edits.object->type == ET_REL ? 0666 : 0777;
}

static bool write_new_file(struct d2c_file *file, bool changed, struct d2c_error *err)
{
	struct d2c_output out = { .locked = !file->output, .mode = first_mode(file) };
	bool ok = d2c_output_open(file->output ? file->output : file->path, &out, err) &&
		  write_contents(file, changed, &out, err) && d2c_file_check(file, err) &&
		  (out.direct || d2c_is_stdin(file->path) ||
		   d2c_copy_attributes(file->fd, out.fd, !file->output, err)) &&
		  d2c_output_finish(&out, err);

	d2c_output_close(&out);
	return ok;
}

/* What the file is, if that keeps it from being changed where it lies; else NULL. */
static const char *obstacle(const struct d2c_file *file, const struct stat *status)
{
	if (file->is_archive)
		return "an archive";
	if (file->codec)
		return "a compressed file";
	if (file->is_signed)
		return "a signed module";
	if (d2c_find_extent(file->images.at[0].edits.object).payload.size)
		return "a file with appended data";
	if (!(status->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
		return "a read-only file";
	return NULL;
}

/* The lock keeps out only other runs of ours. */
static bool check_undisturbed(const struct d2c_file *file, const struct stat *status,
			      struct d2c_error *err)
{
	if (d2c_is_at(file->fd, file->path) && status->st_size == file->status.st_size &&
	    status->st_mtim.tv_sec == file->status.st_mtim.tv_sec &&
	    status->st_mtim.tv_nsec == file->status.st_mtim.tv_nsec)
		return true;
	return d2c_fail(err, D2C_CHANGED_MEANWHILE);
}

static bool replace(struct d2c_file *file, const struct stat *status, const char *what,
		    struct d2c_error *err)
{
	if (status->st_nlink > 1)
		return d2c_fail(err,
				"%s can only be replaced, which would split its %ju hard links; "
				"write a copy with -o",
				what, (uintmax_t)status->st_nlink);
	return check_undisturbed(file, status, err) && write_new_file(file, true, err);
}

/* Keeps new readers waiting until `fd` is closed. False if the file has one. */
static bool keep_readers_out(int fd)
{
	return d2c_os_try_lock_as_writer(fd) || (errno != EAGAIN && errno != EACCES);
}

static bool outwait_readers(int fd)
{
	for (int waited = 0; waited < MILLISECONDS_FOR_READERS; waited++) {
		if (keep_readers_out(fd))
			return true;
		poll(NULL, 0, 1);
	}
	return false;
}

/* Readers keep the old file. One that cannot be replaced is changed once they have gone. */
static bool change_writable(struct d2c_file *file, int fd, const struct stat *status,
			    struct d2c_error *err)
{
	const struct d2c_edits *edits = &file->images.at[0].edits;
	struct stat now;

	if (!keep_readers_out(fd)) {
		if (d2c_is_written(edits) ||
		    replace(file, status, "a file that is being read", err))
			return true;
		if (!outwait_readers(fd))
			return false;
	}
	if (fstat(file->fd, &now) != 0)
		return d2c_fail_errno(err, "cannot read");
	return check_undisturbed(file, &now, err) && d2c_write_in_place(fd, edits, err);
}

/* The file is opened for writing only now: while it is, it cannot be run. */
static bool change(struct d2c_file *file, struct d2c_error *err)
{
	struct stat status;
	const char *what;
	bool ok;
	int fd;

	if (fstat(file->fd, &status) != 0)
		return d2c_fail_errno(err, "cannot read its mode");
	what = obstacle(file, &status);
	if (what)
		return replace(file, &status, what, err);
	fd = open(file->path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0 && (errno == ETXTBSY || errno == EACCES))
		return replace(file, &status,
			       errno == ETXTBSY ? "a running program" : "a read-only file", err);
	if (fd < 0)
		return d2c_fail_errno(err, "cannot open for writing");
	ok = change_writable(file, fd, &status, err);
	if (close(fd) != 0 && ok)
		return d2c_fail_errno(err, "cannot write");
	return ok;
}

bool d2c_file_commit(struct d2c_file *file, struct d2c_error *err)
{
	bool changed = false;

	for (size_t i = 0; i < file->images.count; i++) {
		struct d2c_edits *edits = &file->images.at[i].edits;

		if (edits->changed && !d2c_edits_finish(edits, err))
			return file->is_archive &&
			       d2c_fail_within(err, "%s", edits->object->member);
		changed = changed || edits->changed;
		/* Appended data must keep its offset. */
		if (file->compact && !d2c_find_extent(edits->object).payload.size)
			edits->repack = true;
	}
	if (changed && file->is_signed && !file->strip_signature)
		return d2c_fail(err, "the module is signed, and a change would void the signature; "
				     "use --strip-signature and sign it again");
	if (file->output)
		return write_new_file(file, changed, err);
	return !changed || change(file, err);
}
