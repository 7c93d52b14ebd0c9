/* What follows the header in either CTF: bytes of a stated size, perhaps as one zlib stream. */
#pragma once

#include "support/buffer.h"

struct d2c_ctf_body {
	struct d2c_bytes bytes;
	struct d2c_bytes rest; /* what is stored after them and any padding */
	uint8_t *inflated;     /* the caller frees it, even on failure */
};

/* Borrows `stored`, which is all after the header. An error names `format`. */
bool d2c_ctf_find_body(const char *format, struct d2c_bytes stored, size_t size, bool is_compressed,
		       struct d2c_ctf_body *body, struct d2c_error *err);
