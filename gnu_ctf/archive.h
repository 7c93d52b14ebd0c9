/* An archive of dictionaries, each under a name. Nothing here looks inside them. */
#pragma once

#include "format/format.h"

typedef D2C_ARRAY(struct d2c_archived) d2c_gnu_members;

bool d2c_is_gnu_archive(struct d2c_bytes bytes);

/*
 * Appends the members, which borrow the bytes and together are no larger than they. The caller
 * frees members->at, even on failure.
 */
bool d2c_gnu_list_archive(struct d2c_bytes bytes, d2c_gnu_members *members, struct d2c_error *err);

/* As a format's put_archive(). */
bool d2c_gnu_put_archive(struct d2c_archived *members, size_t count, unsigned pointer_size,
			 struct d2c_buffer *out, struct d2c_error *err);
