#include "support/json.h"

#include "support/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* How many bytes at `at` make one character that needs no escape. */
static size_t plain_length(const uint8_t *at, size_t left)
{
	size_t length = *at < 0x80 ? 0 : d2c_utf8_length(at, left);

	if (d2c_is_control(at, length) || *at == '"' || *at == '\\')
		return 0;
	return *at < 0x80 ? 1 : length;
}

static void write_escape(FILE *out, uint8_t byte)
{
	static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
	const char *found = strchr(special, byte);

	if (found)
		fprintf(out, "\\%c", letters[found - special]);
	else
		fprintf(out, "\\u%04x", byte);
}

static void write_quoted(FILE *out, const char *string)
{
	const uint8_t *text = (const uint8_t *)string;
	size_t length = strlen(string), written = 0;

	fputc('"', out);
	for (size_t at = 0; at < length;) {
		size_t plain = plain_length(text + at, length - at);

		at += plain;
		if (!plain) {
			fwrite(text + written, 1, at - written, out);
			/* In UTF-8, the second byte of a C1 character is its code. */
			at += d2c_utf8_length(text + at, length - at) != 0;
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
		write_quoted(json->out, key);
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
	begin_value(json, key);
	if (text)
		write_quoted(json->out, text);
	else
		fputs("null", json->out);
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
