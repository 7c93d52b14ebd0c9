/*
 * Getting between a compiler driver and its linker. Only the linker's command line names every
 * object and library, so the driver is pointed at a wrapper that hands that line back to us.
 */
#pragma once

#include "abi/symmeta/command/words.h"

/* Whether the program is, by its name, a linker and not a compiler driver. */
bool d2c_is_linker_name(const char *program);

/*
 * Runs the driver's `command`, which ends with a NULL. In place of the linker, the driver runs the
 * words of `wrapper`, then `unasked_pie` if the command itself does not ask for a
 * position-independent output, then "--" and the linker's whole command. Unless it is NULL, the
 * C text `source` is compiled and linked in too.
 */
bool d2c_run_driver(char *const *command, const struct d2c_words *wrapper, const char *unasked_pie,
		    const char *source, struct d2c_error *err);
