/* The linker script that carries out a plan. It adds to the script in force, and moves nothing. */
#pragma once

#include "abi/symmeta/link/state.h"

/* Adds it to the command, if the plan needs one. */
bool d2c_link_add_script(struct d2c_link *link, struct d2c_words *command, struct d2c_error *err);
