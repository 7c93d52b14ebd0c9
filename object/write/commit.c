/* Choosing how a file is written, and writing those that are replaced whole. */
#include "object/write/attributes.h"
#include "object/write/file_state.h"
#include "object/write/in_place.h"
#include "object/write/output.h"
#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_plain_image(const struct d2c_file *file)
{
	return !file->is_archive && file->codec == D2C_CODEC_NONE;
}

/* The part of the old image between the ELF header and the tail. */
static struct d2c_bytes middle_of(const struct d2c_edits *edits, const struct d2c_tail *tail)
{
	return (struct d2c_bytes){ edits->object->image.data + tail->header_size,
				   tail->offset - tail->header_size };
}

static bool assemble(struct d2c_image *image, struct d2c_error *err)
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
		struct d2c_image *image = &file->images.at[i];
		struct d2c_member *member = &file->archive.members.at[image->member];

		if (!image->edits.changed)
			continue;
		if (!assemble(image, err))
			return d2c_fail_within(err, "%s", member->name);
		member->contents = d2c_buffer_bytes(&image->changed);
	}
	return d2c_archive_write(&file->archive, out, err);
}

static bool write_packed(struct d2c_file *file, struct d2c_output *out, struct d2c_error *err)
{
	struct d2c_image *image = file->images.at;
	struct d2c_buffer whole = { 0 };
	bool ok;

	if (file->is_archive)
		ok = build_archive(file, &whole, err);
	else
		ok = assemble(image, err) &&
		     d2c_pack(file->codec, d2c_buffer_bytes(&image->changed), &whole, err);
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

	if (file->codec == D2C_CODEC_NONE)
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
	if (is_plain_image(file))
		return write_plain(&file->images.at[0].edits, out, err);
	return write_packed(file, out, err);
}

/* Until it has the original's mode, the new file is for its owner only. */
static bool write_new_file(struct d2c_file *file, bool changed, struct d2c_error *err)
{
	struct d2c_output out = { .locked = !file->output, .mode = S_IRUSR | S_IWUSR };
	bool ok = d2c_output_open(file->output ? file->output : file->path, &out, err) &&
		  write_contents(file, changed, &out, err) &&
		  (out.direct || d2c_copy_attributes(file->fd, out.fd, !file->output, err)) &&
		  d2c_output_finish(&out, err);

	d2c_output_close(&out);
	return ok;
}

/* What the file is, if that keeps it from being changed where it lies; else NULL. */
static const char *obstacle(const struct d2c_file *file, const struct stat *status)
{
	if (file->is_archive)
		return "an archive";
	if (file->codec != D2C_CODEC_NONE)
		return "a compressed file";
	if (file->is_signed)
		return "a signed module";
	if (file->images.at[0].edits.extent.payload.size)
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
	return d2c_fail(err, "another program changed it meanwhile; run again");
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
	ok = check_undisturbed(file, &status, err) &&
	     d2c_write_in_place(fd, &file->images.at[0].edits, err);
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
	}
	if (changed && file->is_signed && !file->strip_signature)
		return d2c_fail(err, "the module is signed, and a change would void the signature; "
				     "use --strip-signature and sign it again");
	if (file->output)
		return write_new_file(file, changed, err);
	return !changed || change(file, err);
}
