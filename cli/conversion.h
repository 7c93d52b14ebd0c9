/* Carrying out the convert command, which the pahole front end does too. */
#pragma once

#include "cli/convert_arguments.h"

/* What is wrong with the way the arguments combine, or NULL. */
const char *d2c_find_argument_conflict(const struct d2c_convert_arguments *arguments);
/* Converts, reports and gives the exit status. */
int d2c_run_conversion(const struct d2c_convert_arguments *arguments);
