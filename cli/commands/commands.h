/* The commands of dwarf2ctf, which main.c lists. None of them uses another. */
#pragma once

#include "cli/command.h"

extern const struct d2c_command d2c_convert_command, d2c_merge_command, d2c_dump_command,
	d2c_show_command, d2c_diff_command, d2c_verify_command, d2c_symmeta_command,
	d2c_fdpic_command, d2c_labels_command;
