/* Text for people to read. Names come from the input, so none is written as it is. */
#pragma once

#include "inspect/catalog.h"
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

/* Writes the text with '?' for each control character, so that it cannot steer a terminal. */
void d2c_write_text(FILE *out, enum d2c_colour colour, const char *text, size_t length);

/* What was written to a buffer as text; "" if nothing was, or memory ran out. */
const char *d2c_buffer_text(struct d2c_buffer *buffer);
/* An enumerator's value in decimal, with the sign that its enum gives it. */
void d2c_put_enumerator_value(struct d2c_buffer *out, const struct d2c_type *type, uint64_t value);
/* Of an enum d2c_linkage, whose numbers are BTF's. */
const char *d2c_linkage_name(uint32_t linkage);
