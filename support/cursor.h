/*
 * Input is read through a cursor.
 *
 * - `at` never passes `end`.
 * - A read that does not fit gives zero, moves to the end and sets `overrun`, which stays set:
 *   read a whole record, then check once.
 */
#pragma once

#include "support/bytes.h"

struct d2c_cursor {
	const uint8_t *at, *end;
	bool big_endian;
	bool overrun;
};

/* A cursor over `bytes` from `offset` on; overrun at once if that lies outside them. */
static inline struct d2c_cursor d2c_cursor_at(struct d2c_bytes bytes, uint64_t offset,
					      bool big_endian)
{
	const uint8_t *start = bytes.data ? bytes.data : (const uint8_t *)"";
	bool overrun = offset > bytes.size;

	return (struct d2c_cursor){ start + (overrun ? bytes.size : offset), start + bytes.size,
				    big_endian, overrun };
}

static inline size_t d2c_cursor_left(const struct d2c_cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

static inline void d2c_cursor_exhaust(struct d2c_cursor *cursor)
{
	cursor->at = cursor->end;
	cursor->overrun = true;
}

/* The next `size` bytes, or NULL. */
static inline const uint8_t *d2c_take(struct d2c_cursor *cursor, uint64_t size)
{
	const uint8_t *start = cursor->at;

	if (size > d2c_cursor_left(cursor)) {
		d2c_cursor_exhaust(cursor);
		return NULL;
	}
	cursor->at += size;
	return start;
}

/* A cursor over the next `size` bytes. */
static inline struct d2c_cursor d2c_take_cursor(struct d2c_cursor *cursor, uint64_t size)
{
	const uint8_t *start = d2c_take(cursor, size);

	return (struct d2c_cursor){ start ? start : cursor->at, cursor->at, cursor->big_endian,
				    cursor->overrun };
}

/* An unsigned integer of 0 to 8 bytes. */
static inline uint64_t d2c_take_uint(struct d2c_cursor *cursor, size_t size)
{
	const uint8_t *bytes = d2c_take(cursor, size);

	return bytes ? d2c_load(bytes, size, cursor->big_endian) : 0;
}

static inline uint8_t d2c_take8(struct d2c_cursor *cursor)
{
	return (uint8_t)d2c_take_uint(cursor, 1);
}

static inline uint16_t d2c_take16(struct d2c_cursor *cursor)
{
	return (uint16_t)d2c_take_uint(cursor, 2);
}

static inline uint32_t d2c_take32(struct d2c_cursor *cursor)
{
	return (uint32_t)d2c_take_uint(cursor, 4);
}

/* Bits past the 64th are dropped. */
static inline uint64_t d2c_take_leb128(struct d2c_cursor *cursor, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned shift = 0; cursor->at < cursor->end;) {
		uint8_t byte = *cursor->at++;

		if (shift < 64) {
			value |= (uint64_t)(byte & 0x7f) << shift;
			shift += 7;
		}
		if (byte < 0x80)
			return is_signed && (byte & 0x40) && shift < 64
				       ? value | UINT64_MAX << shift
				       : value;
	}
	cursor->overrun = true;
	return 0;
}

static inline uint64_t d2c_take_uleb128(struct d2c_cursor *cursor)
{
	if (cursor->at < cursor->end && *cursor->at < 0x80)
		return *cursor->at++;
	return d2c_take_leb128(cursor, false);
}

static inline int64_t d2c_take_sleb128(struct d2c_cursor *cursor)
{
	return (int64_t)d2c_take_leb128(cursor, true);
}

/* A NUL-terminated string; "" on overrun. */
static inline const char *d2c_take_string(struct d2c_cursor *cursor)
{
	const uint8_t *start = cursor->at;
	const uint8_t *nul = memchr(start, 0, d2c_cursor_left(cursor));

	if (!nul) {
		d2c_cursor_exhaust(cursor);
		return "";
	}
	cursor->at = nul + 1;
	return (const char *)start;
}
