/* The parts of the labels command. */
#pragma once

#include "cli/subcommand.h"

int d2c_labels_run_read(const struct d2c_invocation *call);
