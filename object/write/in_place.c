#include "object/write/in_place.h"

#include "object/write/attributes.h"
#include "object/write/tail.h"

#include <errno.h>
#include <unistd.h>

static bool write_at(int fd, const uint8_t *bytes, size_t size, uint64_t offset,
		     struct d2c_error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = pwrite(fd, bytes + done, size - done, (off_t)(offset + done));

		if (written >= 0)
			done += (size_t)written;
		else if (errno != EINTR)
			return d2c_fail_errno(err, "cannot write");
	}
	return true;
}

static bool cut(int fd, uint64_t size, struct d2c_error *err)
{
	return ftruncate(fd, (off_t)size) == 0 || d2c_fail_errno(err, "cannot truncate");
}

static bool switch_to(int fd, const struct d2c_tail *tail, struct d2c_error *err)
{
	return write_at(fd, tail->bytes.data, tail->bytes.size, tail->offset, err) &&
	       write_at(fd, tail->header, tail->header_size, 0, err);
}

/* The tail starts where the bytes in use end. On failure the file is cut back to those. */
static bool append(int fd, const struct d2c_edits *edits, const struct d2c_tail *tail,
		   struct d2c_error *err)
{
	struct d2c_error ignored;

	if (edits->object->image.size > tail->offset && !cut(fd, tail->offset, err))
		return false;
	if (switch_to(fd, tail, err))
		return true;
	cut(fd, tail->offset, &ignored);
	return false;
}

/* The tail's place is in use, so an interim tail further on stands in while it is written. */
static bool overwrite(int fd, const struct d2c_edits *edits, struct d2c_tail *tail,
		      struct d2c_error *err)
{
	uint64_t end = tail->offset + tail->bytes.size;
	struct d2c_tail interim;
	bool ok = d2c_build_interim_tail(edits, tail, &interim, err);

	d2c_mark_tail_end(tail);
	ok = ok && (!tail->bytes.failed || d2c_fail_memory(err)) &&
	     append(fd, edits, &interim, err);
	d2c_buffer_free(&interim.bytes);
	return ok && ((switch_to(fd, tail, err) && cut(fd, end, err)) ||
		      d2c_fail_within(err, "changed, but larger than it need be; run again"));
}

static bool is_written(struct d2c_bytes image, const struct d2c_tail *tail)
{
	return image.size == tail->offset + tail->bytes.size &&
	       memcmp(image.data, tail->header, tail->header_size) == 0 &&
	       memcmp(image.data + tail->offset, tail->bytes.data, tail->bytes.size) == 0;
}

static bool write_tail(int fd, const struct d2c_edits *edits, struct d2c_tail *tail,
		       struct d2c_error *err)
{
	struct d2c_privileges privileges;
	struct d2c_error later;
	bool ok;

	if (!d2c_save_privileges(fd, &privileges, err))
		return false;
	ok = tail->offset == tail->extent.used_size ? append(fd, edits, tail, err)
						    : overwrite(fd, edits, tail, err);
	return d2c_restore_privileges(fd, &privileges, ok ? err : &later) && ok;
}

bool d2c_write_in_place(int fd, const struct d2c_edits *edits, struct d2c_error *err)
{
	struct d2c_tail tail;
	bool ok = d2c_build_tail(edits, &tail, err) &&
		  (is_written(edits->object->image, &tail) || write_tail(fd, edits, &tail, err));

	d2c_buffer_free(&tail.bytes);
	return ok;
}
