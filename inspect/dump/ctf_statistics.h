/* The statistics of a container, as illumos's or FreeBSD's `ctfdump -S` prints them. */
#pragma once

#include "ctf/view.h"

void d2c_put_ctf_statistics(struct d2c_buffer *out, const struct d2c_ctf_view *view,
			    bool as_freebsd);
