/*
 * The checks that each format has for itself, in the file of its name. They report what they find,
 * and fail only where they cannot go on. `inferred` is zeroed, and gets what the container shows.
 */
#pragma once

#include "inspect/verify/findings.h"
#include "inspect/verify/infer_options.h"

typedef bool d2c_format_check(struct d2c_check *check, struct d2c_inferred_options *inferred,
			      struct d2c_error *err);

d2c_format_check d2c_check_ctf, d2c_check_btf;
