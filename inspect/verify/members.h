/* Whether the members of a container's own structs fit their places. */
#pragma once

#include "inspect/verify/findings.h"

/* This shows a wrong parent without DWARF, if its types are larger than the child was made for. */
bool d2c_check_members_fit(struct d2c_check *check, struct d2c_error *err);
