#include "object/state.h"

#include "object/compression.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

bool d2c_object_charge(const struct d2c_object *object, uint64_t size, struct d2c_error *err)
{
	return d2c_check_expansion(object->image.size, size, err) &&
	       d2c_check_expansion(object->image.size, object->state->derived_size += size, err);
}

struct d2c_derived *d2c_derived_new(const struct d2c_object *object, uint64_t size,
				    struct d2c_error *err)
{
	struct d2c_derived *derived;

	if (!d2c_object_charge(object, size, err))
		return NULL;
	derived = size < SIZE_MAX / 2 ? malloc(sizeof(*derived) + size) : NULL;
	if (!derived) {
		d2c_fail_memory(err);
		return NULL;
	}
	derived->size = size;
	return derived;
}

const struct d2c_derived *d2c_derived_publish(_Atomic(struct d2c_derived *) *slot,
					      struct d2c_derived *made)
{
	struct d2c_derived *earlier = NULL;

	if (atomic_compare_exchange_strong(slot, &earlier, made))
		return made;
	free(made);
	return earlier;
}

bool d2c_object_copy(const struct d2c_object *object, uint64_t offset, size_t size, void *to,
		     struct d2c_error *err)
{
	if (object->fd < 0) {
		memcpy(to, object->image.data + offset, size);
		return true;
	}
	for (size_t done = 0; done < size;) {
		ssize_t got =
			pread(object->fd, (char *)to + done, size - done, (off_t)(offset + done));

		if (got > 0)
			done += (size_t)got;
		else if (got == 0)
			return d2c_fail(err, "the file shrank while it was being read");
		else if (errno != EINTR)
			return d2c_fail_errno(err, "cannot read");
	}
	return true;
}
