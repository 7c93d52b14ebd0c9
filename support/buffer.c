#include "support/buffer.h"

#include "support/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool d2c_buffer_reserve(struct d2c_buffer *buffer, size_t more)
{
	if (more < buffer->capacity - buffer->size)
		return true;
	if (more < SIZE_MAX / 2 &&
	    d2c_array_grow((void *)&buffer->data, &buffer->capacity, buffer->size + more + 1, 1))
		return true;
	buffer->failed = true;
	return false;
}

void d2c_buffer_free(struct d2c_buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct d2c_buffer){ .big_endian = buffer->big_endian };
}

void d2c_put_bytes(struct d2c_buffer *buffer, const void *bytes, size_t size)
{
	uint8_t *at = d2c_buffer_extend(buffer, size);

	if (at && size)
		memcpy(at, bytes, size);
}

void d2c_put_zeros(struct d2c_buffer *buffer, size_t size)
{
	uint8_t *at = d2c_buffer_extend(buffer, size);

	if (at)
		memset(at, 0, size);
}

void d2c_put_format(struct d2c_buffer *buffer, const char *format, ...)
{
	va_list arguments;
	uint8_t *at;
	int length;

	va_start(arguments, format);
	length = vsnprintf(NULL, 0, format, arguments);
	va_end(arguments);
	at = length < 0 ? NULL : d2c_buffer_extend(buffer, (size_t)length);
	if (!at) {
		buffer->failed = true;
		return;
	}
	va_start(arguments, format);
	vsnprintf((char *)at, (size_t)length + 1, format, arguments);
	va_end(arguments);
}

void d2c_put_text(struct d2c_buffer *buffer, const char *text)
{
	size_t length = strlen(text);
	uint8_t *at = d2c_buffer_extend(buffer, length);

	if (at)
		memcpy(at, text, length + 1);
}

void d2c_put_shell_word(struct d2c_buffer *buffer, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/";
	const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";

	d2c_put_format(buffer, " %s", quote);
	for (; *word; word++)
		d2c_put_format(buffer, *word == '\'' ? "'\\%c'" : "%c", *word);
	d2c_put_text(buffer, quote);
}
