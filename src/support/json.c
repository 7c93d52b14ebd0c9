#include "support/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The length of the well-formed UTF-8 sequence of several bytes at `at`, or 0. */
static size_t sequence_length(const uint8_t *at, size_t left)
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

/* How many bytes at `at` make one character that needs no escape. */
static size_t plain_length(const uint8_t *at, size_t left)
{
	if (*at >= 0x80)
		return sequence_length(at, left);
	return *at >= ' ' && *at != '"' && *at != '\\';
}

static void write_escape(FILE *out, uint8_t byte)
{
	static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
	const char *found = byte ? strchr(special, byte) : NULL;

	if (found)
		fprintf(out, "\\%c", letters[found - special]);
	else
		fprintf(out, "\\u%04x", byte);
}

static void write_quoted(FILE *out, const uint8_t *text, size_t length)
{
	size_t written = 0;

	fputc('"', out);
	for (size_t at = 0; at < length;) {
		size_t plain = plain_length(text + at, length - at);

		at += plain;
		if (!plain) {
			fwrite(text + written, 1, at - written, out);
			write_escape(out, text[at]);
			written = ++at;
		}
	}
	if (written < length)
		fwrite(text + written, 1, length - written, out);
	fputc('"', out);
}

static void break_line(const struct d2c_json *json)
{
	if (json->indent)
		fprintf(json->out, "\n%*s", (int)(json->indent * json->depth), "");
}

static void begin_value(struct d2c_json *json, const char *key)
{
	if (json->depth) {
		if (json->has_value)
			fputc(',', json->out);
		break_line(json);
	}
	json->has_value = true;
	if (key) {
		write_quoted(json->out, (const uint8_t *)key, strlen(key));
		fputs(json->indent ? ": " : ":", json->out);
	}
}

static void open_level(struct d2c_json *json, const char *key, char bracket)
{
	begin_value(json, key);
	fputc(bracket, json->out);
	json->depth++;
	json->has_value = false;
}

static void close_level(struct d2c_json *json, char bracket)
{
	json->depth--;
	if (json->has_value)
		break_line(json);
	json->has_value = true;
	fputc(bracket, json->out);
	if (!json->depth)
		fputc('\n', json->out);
}

void d2c_json_open_object(struct d2c_json *json, const char *key)
{
	open_level(json, key, '{');
}

void d2c_json_close_object(struct d2c_json *json)
{
	close_level(json, '}');
}

void d2c_json_open_array(struct d2c_json *json, const char *key)
{
	open_level(json, key, '[');
}

void d2c_json_close_array(struct d2c_json *json)
{
	close_level(json, ']');
}

void d2c_json_string(struct d2c_json *json, const char *key, const char *text)
{
	if (text)
		d2c_json_bytes(json, key, text, strlen(text));
	else
		d2c_json_null(json, key);
}

void d2c_json_bytes(struct d2c_json *json, const char *key, const void *text, size_t length)
{
	begin_value(json, key);
	write_quoted(json->out, text, length);
}

void d2c_json_uint(struct d2c_json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	fprintf(json->out, "%" PRIu64, value);
}

void d2c_json_int(struct d2c_json *json, const char *key, int64_t value)
{
	begin_value(json, key);
	fprintf(json->out, "%" PRId64, value);
}

void d2c_json_real(struct d2c_json *json, const char *key, double value)
{
	begin_value(json, key);
	if (isfinite(value))
		fprintf(json->out, "%.6f", value);
	else
		fputs("null", json->out);
}

void d2c_json_bool(struct d2c_json *json, const char *key, bool value)
{
	begin_value(json, key);
	fputs(value ? "true" : "false", json->out);
}

void d2c_json_null(struct d2c_json *json, const char *key)
{
	begin_value(json, key);
	fputs("null", json->out);
}
