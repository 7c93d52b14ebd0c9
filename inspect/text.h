/* Text for people to read. Names come from the input, so none is written as it is. */
#pragma once

#include "graph/type.h"
#include "support/buffer.h"

#include <stdio.h>

enum d2c_colour {
	D2C_PLAIN,
	D2C_BOLD = 1,
	D2C_FAINT = 2,
	D2C_RED = 31,
	D2C_GREEN = 32,
	D2C_YELLOW = 33,
	D2C_BLUE = 34,
	D2C_CYAN = 36,
};

static inline const char *d2c_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/*
 * Puts '?' for each control character, which could break a line or steer a terminal. That includes
 * C1, in UTF-8 or as a stray byte.
 */
void d2c_make_harmless(char *text);
/* Both write the text harmless. */
void d2c_write_text(FILE *out, enum d2c_colour colour, const char *text, size_t length);
void d2c_print_text(FILE *out, const char *text);
/* Writes a whole text as it is; on a terminal, harmless but for its tabs and line ends. */
void d2c_write_lines(FILE *out, struct d2c_bytes text, bool on_terminal);

/* What was written to a buffer as text; "" if nothing was, or memory ran out. */
const char *d2c_buffer_text(struct d2c_buffer *buffer);
/* "1 byte", "2 bytes". */
void d2c_put_count(struct d2c_buffer *out, uint64_t count, const char *noun);
/* An enumerator's value in decimal, with the sign that its enum gives it. */
void d2c_put_enumerator_value(struct d2c_buffer *out, const struct d2c_type *type, uint64_t value);
/* Of an enum d2c_linkage, whose numbers are BTF's. */
const char *d2c_linkage_name(uint32_t linkage);
