/* Numbers as users write them. */
#pragma once

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Decimal or, after 0x, hexadecimal. Gives what follows the number, or NULL if there is none. */
static inline const char *d2c_scan_number(const char *text, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, text[1] == 'x' || text[1] == 'X' ? 16 : 10);
	return errno ? NULL : end;
}

/* Whether the whole text is a number, of at most `highest`. */
static inline bool d2c_is_number(const char *text, uint64_t highest, uint64_t *value)
{
	const char *end = d2c_scan_number(text, value);

	return end && !*end && *value <= highest;
}
