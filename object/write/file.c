/* Opening a file, and finding the images in it. commit.c writes it. */
#include "object/write/file.h"

#include "object/write/file_state.h"
#include "support/files.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A signed module ends with the signature, a record that ends with its length, and this. */
#define SIGNATURE_MAGIC "~Module signature appended~\n"

enum {
	SIGNATURE_RECORD_SIZE = 12
};

/* Another hard link is another name: a copy replaces it, and the input stays as it is. */
static bool is_same_name(const char *path, const char *output)
{
	char real_path[PATH_MAX], real_output[PATH_MAX];

	return strcmp(output, "-") != 0 && realpath(path, real_path) &&
	       realpath(output, real_output) && strcmp(real_path, real_output) == 0;
}

/* Some network file systems have no locks, or none for a file that is only open for reading. */
static bool lock(int fd, int operation, struct d2c_error *err)
{
	while (flock(fd, operation) != 0) {
		if (errno == ENOLCK || errno == ENOTSUP || errno == EBADF)
			break;
		if (errno != EINTR)
			return d2c_fail_errno(err, "cannot lock");
	}
	return true;
}

static bool open_locked(struct d2c_file *file, bool read_only, struct d2c_error *err)
{
	for (;;) {
		if (!d2c_open_regular(file->path, &file->fd, err))
			return false;
		if (read_only)
			return true;
		if (file->output && is_same_name(file->path, file->output)) {
			free(file->output);
			file->output = NULL;
		}
		if (!lock(file->fd, file->output ? LOCK_SH : LOCK_EX, err))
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
	struct d2c_image image = { .member = member };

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
	    !d2c_unpack(file->path, &file->contents, &file->codec, err))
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

bool d2c_file_put_section(struct d2c_file *file, size_t image,
			  const struct d2c_new_section *section, uint32_t *index,
			  struct d2c_error *err)
{
	return d2c_edits_put(&file->images.at[image].edits, section, index, err);
}

bool d2c_file_amend_section(struct d2c_file *file, size_t image, const struct d2c_section *header,
			    struct d2c_bytes contents, struct d2c_error *err)
{
	return d2c_edits_amend(&file->images.at[image].edits, header, contents, err);
}

bool d2c_file_remove_section(struct d2c_file *file, size_t image, const char *name,
			     struct d2c_error *err)
{
	return d2c_edits_remove(&file->images.at[image].edits, name, err);
}

bool d2c_file_remove_debug_sections(struct d2c_file *file, size_t image, struct d2c_error *err)
{
	return d2c_edits_remove_debug(&file->images.at[image].edits, err);
}
