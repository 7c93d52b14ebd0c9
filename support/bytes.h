/* Borrowed bytes, and unaligned integers of either byte order. Nothing here checks bounds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define D2C_HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct d2c_bytes {
	const uint8_t *data;
	size_t size;
};

static inline bool d2c_same_bytes(struct d2c_bytes a, struct d2c_bytes b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

/* Whether [offset, offset + size) lies within `total` bytes, without overflow. */
static inline bool d2c_in_bounds(uint64_t offset, uint64_t size, uint64_t total)
{
	return offset <= total && size <= total - offset;
}

/* `alignment` is a power of two. */
static inline uint64_t d2c_align_up(uint64_t value, uint64_t alignment)
{
	return (value + alignment - 1) & ~(alignment - 1);
}

static inline uint16_t d2c_load16(const uint8_t *at, bool big_endian)
{
	uint16_t value;

	memcpy(&value, at, sizeof(value));
	return big_endian == D2C_HOST_BIG_ENDIAN ? value : __builtin_bswap16(value);
}

static inline uint32_t d2c_load32(const uint8_t *at, bool big_endian)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return big_endian == D2C_HOST_BIG_ENDIAN ? value : __builtin_bswap32(value);
}

static inline uint64_t d2c_load64(const uint8_t *at, bool big_endian)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return big_endian == D2C_HOST_BIG_ENDIAN ? value : __builtin_bswap64(value);
}

/* `size` is 0 to 8. */
static inline uint64_t d2c_load(const uint8_t *at, size_t size, bool big_endian)
{
	uint64_t value = 0;

	switch (size) {
	case 2:
		return d2c_load16(at, big_endian);
	case 4:
		return d2c_load32(at, big_endian);
	case 8:
		return d2c_load64(at, big_endian);
	default:
		for (size_t i = 0; i < size; i++)
			value = value << 8 | at[big_endian ? i : size - 1 - i];
		return value;
	}
}

static inline void d2c_store16(uint8_t *at, uint16_t value, bool big_endian)
{
	value = big_endian == D2C_HOST_BIG_ENDIAN ? value : __builtin_bswap16(value);
	memcpy(at, &value, sizeof(value));
}

static inline void d2c_store32(uint8_t *at, uint32_t value, bool big_endian)
{
	value = big_endian == D2C_HOST_BIG_ENDIAN ? value : __builtin_bswap32(value);
	memcpy(at, &value, sizeof(value));
}

static inline void d2c_store64(uint8_t *at, uint64_t value, bool big_endian)
{
	value = big_endian == D2C_HOST_BIG_ENDIAN ? value : __builtin_bswap64(value);
	memcpy(at, &value, sizeof(value));
}

/* Stores the low `size` bytes of `value`; `size` is 0 to 8. */
static inline void d2c_store(uint8_t *at, size_t size, uint64_t value, bool big_endian)
{
	switch (size) {
	case 2:
		d2c_store16(at, (uint16_t)value, big_endian);
		break;
	case 4:
		d2c_store32(at, (uint32_t)value, big_endian);
		break;
	case 8:
		d2c_store64(at, value, big_endian);
		break;
	default:
		for (size_t i = 0; i < size; i++, value >>= 8)
			at[big_endian ? size - 1 - i : i] = (uint8_t)value;
	}
}

/* The NUL-terminated string at `offset`, or NULL if it does not end within the bytes. */
static inline const char *d2c_string_at(struct d2c_bytes bytes, uint64_t offset)
{
	if (offset >= bytes.size)
		return NULL;
	if (bytes.data[bytes.size - 1] && !memchr(bytes.data + offset, 0, bytes.size - offset))
		return NULL;
	return (const char *)bytes.data + offset;
}

/* The low `size` bytes of a number, 1 to 8, extended with zeros or with their sign. */
static inline uint64_t d2c_extend(uint64_t number, size_t size, bool is_signed)
{
	uint64_t sign = UINT64_C(1) << (8 * size - 1);

	number &= sign | (sign - 1);
	return is_signed ? (number ^ sign) - sign : number;
}

/* Whether the bytes start with that number, in either byte order. */
static inline bool d2c_has_magic(struct d2c_bytes bytes, uint16_t magic)
{
	return bytes.size >= 2 &&
	       (d2c_load16(bytes.data, false) == magic || d2c_load16(bytes.data, true) == magic);
}

static inline const char *d2c_byte_order_name(bool big_endian)
{
	return big_endian ? "big-endian" : "little-endian";
}
