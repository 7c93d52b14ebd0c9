/* The rules of the ARM FDPIC ABI that a file can show to be broken. */
#pragma once

#include "abi/findings.h"

/* `warnings` gets what real loaders get wrong, though the file may obey the ABI. */
bool d2c_fdpic_check(const char *path, struct d2c_findings *findings, struct d2c_findings *warnings,
		     struct d2c_error *err);
