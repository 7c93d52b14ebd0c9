/* Comparing a container with the DWARF, as the container's writer would have read it. */
#pragma once

#include "inspect/verify/check.h"

bool d2c_check_against_dwarf(struct d2c_check *check, struct d2c_error *err);
