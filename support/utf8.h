/* Telling UTF-8 from other bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define D2C_UTF8_BOM "\xef\xbb\xbf"

/* The length of the well-formed UTF-8 sequence of several bytes at `at`, or 0. */
static inline size_t d2c_utf8_length(const uint8_t *at, size_t left)
{
	static const uint32_t lowest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
	uint32_t code = at[0] & (0x7fU >> length);

	if (at[0] < 0xc0 || at[0] > 0xf7 || length > left)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (at[i] & 0x3f);
	}
	bool is_surrogate = code >= 0xd800 && code <= 0xdfff;

	return code >= lowest[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

/* Whether a character is C0, DEL or C1. `length` is its d2c_utf8_length(): 0 for a lone byte. */
static inline bool d2c_is_control(const uint8_t *at, size_t length)
{
	if (length)
		return at[0] == 0xc2 && at[1] < 0xa0;
	return *at < ' ' || (*at >= 0x7f && *at < 0xa0);
}
