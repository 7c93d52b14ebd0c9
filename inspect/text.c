#include "inspect/text.h"

#include <inttypes.h>

void d2c_write_text(FILE *out, enum d2c_colour colour, const char *text, size_t length)
{
	if (colour && length)
		fprintf(out, "\033[%dm", colour);
	for (size_t i = 0; i < length; i++)
		putc_unlocked(d2c_harmless(text[i]), out);
	if (colour && length)
		fputs("\033[0m", out);
}

void d2c_print_text(FILE *out, const char *text)
{
	d2c_write_text(out, D2C_PLAIN, text, strlen(text));
}

void d2c_write_lines(FILE *out, struct d2c_bytes text, bool on_terminal)
{
	if (!on_terminal && text.size)
		fwrite(text.data, 1, text.size, out);
	for (size_t i = 0; on_terminal && i < text.size; i++) {
		char character = (char)text.data[i];

		fputc(character == '\t' || character == '\n' ? character : d2c_harmless(character),
		      out);
	}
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
