/*
 * What all commands and front ends share: how they speak to the user, and their exit statuses.
 *
 * - Results go to standard output, messages to standard error, each as one line:
 *   "PROGRAM: FILE: TEXT".
 * - `command` is a command's name, such as "dump"; it is NULL for convert and in a front end.
 */
#pragma once

#include "support/error.h"

#include <stdio.h>

enum d2c_exit {
	D2C_EXIT_DONE,
	D2C_EXIT_FAILED,
	D2C_EXIT_USAGE,
};

/* `file` may be NULL in all four. The first two give D2C_EXIT_FAILED. */
int d2c_print_error(const char *file, const struct d2c_error *err);
int d2c_print_failure(const char *file, const char *format, ...) D2C_PRINTF(2);
void d2c_print_warning(const char *file, const char *format, ...) D2C_PRINTF(2);
void d2c_print_note(const char *file, const char *format, ...) D2C_PRINTF(2);
/* Prints the message and where to find help. Gives D2C_EXIT_USAGE. */
int d2c_usage_error(const char *command, const char *format, ...) D2C_PRINTF(2);
/* Gives D2C_EXIT_DONE. */
int d2c_print_version(void);

/* Whether the stream is a terminal that can move its cursor. */
bool d2c_is_terminal(FILE *stream);
/* The same, unless NO_COLOR is set. */
bool d2c_wants_colour(FILE *stream);
