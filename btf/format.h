/* BTF as a format: .BTF, with .BTF.base beside it if it is distilled. */
#pragma once

#include "btf/lower.h"
#include "btf/view.h"
#include "format/format.h"

extern const struct d2c_format d2c_btf_format;
extern const struct d2c_option d2c_btf_rows[];

/* The records of an indexed container. */
const struct d2c_btf_view *d2c_btf_view_of(const struct d2c_container *container);
/* Whether a distilled container that was read by itself fits a kernel, read into the same pool. */
bool d2c_btf_check_relocation(const struct d2c_container *module,
			      const struct d2c_container *kernel, struct d2c_error *err);
