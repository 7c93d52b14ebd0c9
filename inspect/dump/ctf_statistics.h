/* The last part of ctfdump's output. */
#pragma once

#include "inspect/dump/ctf_dump.h"

void d2c_put_ctf_statistics(struct d2c_buffer *out, const struct d2c_ctf_view *view,
			    enum d2c_ctf_flavor flavor);
