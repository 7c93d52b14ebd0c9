/* The rules of the ARM FDPIC ABI that a file can show to be broken. */
#pragma once

#include "abi/fdpic/module.h"
#include "abi/findings.h"

bool d2c_fdpic_check(const char *path, struct d2c_findings *findings, struct d2c_error *err);
/* The part of that which finds references that hold only while the segments keep their distance. */
void d2c_fdpic_check_crossings(const struct d2c_fdpic_module *module,
			       struct d2c_findings *findings);
