/* Whether libbpf loads the BTF. */
#pragma once

#include "inspect/verify/check.h"

/* In a build without libbpf, warns that this was not checked. */
void d2c_check_with_libbpf(struct d2c_check *check, const struct d2c_btf_view *view);
