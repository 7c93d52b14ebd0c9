#include "format/ctf_family/body.h"

#include "object/compression.h"
#include "support/cursor.h"

#include <stdlib.h>

static bool inflate_body(struct d2c_ctf_body *body, struct d2c_bytes stored, size_t *used,
			 struct d2c_error *err)
{
	if (!d2c_check_expansion(stored.size, body->bytes.size, err))
		return false;
	body->bytes.data = body->inflated = malloc(body->bytes.size + 1);
	if (!body->inflated)
		return d2c_fail_memory(err);
	return d2c_inflate(stored, body->inflated, body->bytes.size, used, err);
}

bool d2c_ctf_find_body(const char *format, struct d2c_bytes stored, size_t size, bool is_compressed,
		       struct d2c_ctf_body *body, struct d2c_error *err)
{
	size_t used = size;

	*body = (struct d2c_ctf_body){ .bytes = { stored.data, size } };
	if (is_compressed && !inflate_body(body, stored, &used, err))
		return d2c_fail_within(err, "%s body", format);
	if (used > stored.size)
		return d2c_fail(err,
				"the %s is truncated: its header states %zu bytes, and %zu follow",
				format, size, stored.size);
	while (used < stored.size && !stored.data[used])
		used++;
	body->rest = (struct d2c_bytes){ stored.data + used, stored.size - used };
	return true;
}
