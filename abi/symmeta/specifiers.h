/*
 * Lists of printf specifiers, such as "%d%lu%f".
 *
 * - A specifier is a conversion with its length modifier. Flags, width, precision and argument
 *   numbers are dropped, and "%%" is none.
 * - A list has each specifier once, in the order of first use.
 */
#pragma once

#include "support/buffer.h"

/*
 * Adds the specifiers of a format, or of another list, to the list in the buffer. On success a
 * NUL follows the list, but is not counted.
 */
bool d2c_specifiers_add(struct d2c_buffer *list, const char *format, struct d2c_error *err);
/* Whether every specifier of the list `needed` is in the list `offered`. */
bool d2c_specifiers_cover(const char *offered, const char *needed);
/* Whether the text holds nothing but conversions, none twice. Unlike ours, they may have flags. */
bool d2c_specifiers_are_distinct(const char *text);
