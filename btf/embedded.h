/* Finding a kernel's BTF among the bytes that are loaded, where no table says where it lies. */
#pragma once

#include "support/bytes.h"

/* The largest BTF that is not split, since BPF programs in a kernel have their own. May be empty.
 */
struct d2c_bytes d2c_btf_find_embedded(struct d2c_bytes memory);
