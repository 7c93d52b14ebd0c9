/* The parts of the symmeta command. */
#pragma once

#include "cli/subcommand.h"

int d2c_symmeta_run_dump(const struct d2c_invocation *call);
int d2c_symmeta_run_check(const struct d2c_invocation *call);
int d2c_symmeta_run_link(const struct d2c_invocation *call);
