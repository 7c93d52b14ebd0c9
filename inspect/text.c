#include "inspect/text.h"

#include "support/utf8.h"

#include <inttypes.h>

/* How many bytes the first character has. */
static size_t first_character(const char *text, size_t left, bool *is_control)
{
	const uint8_t *at = (const uint8_t *)text;
	size_t length = *at < 0x80 ? 0 : d2c_utf8_length(at, left);

	*is_control = d2c_is_control(at, length);
	return length ? length : 1;
}

void d2c_make_harmless(char *text)
{
	const char *from = text, *end = text + strlen(text);

	for (size_t length; from < end; from += length) {
		bool is_control;

		length = first_character(from, (size_t)(end - from), &is_control);
		if (is_control)
			*text++ = '?';
		else
			text = (char *)memmove(text, from, length) + length;
	}
	*text = '\0';
}

static void write_harmless(FILE *out, const char *text, size_t size, bool keeps_lines)
{
	const char *unwritten = text, *end = text + size;

	for (size_t length; text < end; text += length) {
		bool is_control = false;

		length = *text >= ' ' && *text <= '~'
				 ? 1
				 : first_character(text, (size_t)(end - text), &is_control);
		if (!is_control || (keeps_lines && (*text == '\t' || *text == '\n')))
			continue;
		fwrite(unwritten, 1, (size_t)(text - unwritten), out);
		fputc('?', out);
		unwritten = text + length;
	}
	if (size)
		fwrite(unwritten, 1, (size_t)(end - unwritten), out);
}

void d2c_write_text(FILE *out, enum d2c_colour colour, const char *text, size_t length)
{
	if (colour && length)
		fprintf(out, "\033[%dm", colour);
	write_harmless(out, text, length, false);
	if (colour && length)
		fputs("\033[0m", out);
}

void d2c_print_text(FILE *out, const char *text)
{
	d2c_write_text(out, D2C_PLAIN, text, strlen(text));
}

void d2c_write_lines(FILE *out, struct d2c_bytes text, bool on_terminal)
{
	if (text.size && on_terminal)
		write_harmless(out, (const char *)text.data, text.size, true);
	else if (text.size)
		fwrite(text.data, 1, text.size, out);
}

const char *d2c_buffer_text(struct d2c_buffer *buffer)
{
	d2c_put_text(buffer, "");
	return buffer->failed ? "" : (const char *)buffer->data;
}

void d2c_put_count(struct d2c_buffer *out, uint64_t count, const char *noun)
{
	d2c_put_format(out, "%" PRIu64 " %s%s", count, noun, d2c_plural(count));
}

void d2c_put_enumerator_value(struct d2c_buffer *out, const struct d2c_type *type, uint64_t value)
{
	if (type->flags & D2C_SIGNED)
		d2c_put_format(out, "%" PRId64, (int64_t)value);
	else
		d2c_put_format(out, "%" PRIu64, value);
}

const char *d2c_linkage_name(uint32_t linkage)
{
	static const char *const names[] = { "static", "global", "extern" };

	return linkage < D2C_COUNT_OF(names) ? names[linkage] : "(unknown)";
}
