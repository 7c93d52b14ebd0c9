/*
 * Output is written into a buffer. A zeroed one is empty and little-endian.
 *
 * A write without memory is dropped and sets `failed`, which stays set: write all, then check once.
 */
#pragma once

#include "support/bytes.h"
#include "support/error.h"

struct d2c_buffer {
	uint8_t *data;
	size_t size, capacity;
	bool big_endian;
	bool failed;
};

/* Makes room for `more` bytes past the end. */
bool d2c_buffer_reserve(struct d2c_buffer *buffer, size_t more);
/* Leaves the buffer empty and usable. */
void d2c_buffer_free(struct d2c_buffer *buffer);

/* Appends `size` uninitialised bytes, valid until the next write. NULL without memory. */
static inline uint8_t *d2c_buffer_extend(struct d2c_buffer *buffer, size_t size)
{
	if (size >= buffer->capacity - buffer->size && !d2c_buffer_reserve(buffer, size))
		return NULL;
	buffer->size += size;
	return buffer->data + buffer->size - size;
}

static inline struct d2c_bytes d2c_buffer_bytes(const struct d2c_buffer *buffer)
{
	return (struct d2c_bytes){ buffer->data, buffer->size };
}

/* The low `size` bytes of `value`, 0 to 8, in the buffer's byte order. */
static inline void d2c_put_uint(struct d2c_buffer *buffer, size_t size, uint64_t value)
{
	uint8_t *at = d2c_buffer_extend(buffer, size);

	if (at)
		d2c_store(at, size, value, buffer->big_endian);
}

void d2c_put_bytes(struct d2c_buffer *buffer, const void *bytes, size_t size);
void d2c_put_zeros(struct d2c_buffer *buffer, size_t size);
/* Appends formatted text. A NUL follows it, but is not counted in `size`. */
void d2c_put_format(struct d2c_buffer *buffer, const char *format, ...) D2C_PRINTF(2);
/* The same for text that needs no formatting. */
void d2c_put_text(struct d2c_buffer *buffer, const char *text);
/* Appends a space and the word, quoted if a shell would not take it as it is. */
void d2c_put_shell_word(struct d2c_buffer *buffer, const char *word);
