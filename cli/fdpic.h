/* The parts of the fdpic command. */
#pragma once

#include "abi/fdpic/process.h"
#include "cli/subcommand.h"

int d2c_fdpic_run_show(const struct d2c_invocation *call);
int d2c_fdpic_run_resolve(const struct d2c_invocation *call);

/* From --sysroot and --library. The caller frees search->libraries.at, even on failure. */
bool d2c_fdpic_parse_search(const struct d2c_invocation *call, struct d2c_module_search *search,
			    struct d2c_error *err);
