/* The rules of the ARM FDPIC ABI for which a file's instructions may have to be read. */
#pragma once

#include "abi/fdpic/module.h"
#include "abi/findings.h"

/* That no reference relative to the PC or the GOT leaves its segment. */
void d2c_fdpic_check_crossings(const struct d2c_fdpic_module *module,
			       struct d2c_findings *findings);
/* That each PLT entry leads to its own descriptor and relocation. */
void d2c_fdpic_check_plt(const struct d2c_fdpic_module *module, struct d2c_findings *findings);
