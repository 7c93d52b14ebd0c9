/* A command's --help. scripts/manual reads this layout, to write the manual and the completion. */
#pragma once

#include "support/options.h"

/* `notes` follow the options, and may be NULL. */
void d2c_print_help(const char *usage, const struct d2c_option_group *groups, const char *notes);
