/*
 * Writes JSON to a stream. Set `out`, and `indent` if wanted; zero the rest.
 *
 * - The text is valid JSON in UTF-8 for any bytes: a byte that is no part of a UTF-8 sequence is
 *   written as the code point of the same number.
 * - `key` names the value inside an object. It is NULL inside an array and at the top.
 * - Closing the outermost object or array ends the line. Write errors are left in the stream.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct d2c_json {
	FILE *out;
	unsigned indent; /* spaces for each level; 0 writes one line without white space */
	unsigned depth;
	bool has_value; /* in the innermost open object or array */
};

void d2c_json_open_object(struct d2c_json *json, const char *key);
void d2c_json_close_object(struct d2c_json *json);
void d2c_json_open_array(struct d2c_json *json, const char *key);
void d2c_json_close_array(struct d2c_json *json);

/* A NULL text is written as null. */
void d2c_json_string(struct d2c_json *json, const char *key, const char *text);
void d2c_json_uint(struct d2c_json *json, const char *key, uint64_t value);
void d2c_json_int(struct d2c_json *json, const char *key, int64_t value);
/* With six decimals; null if it is not finite. */
void d2c_json_real(struct d2c_json *json, const char *key, double value);
void d2c_json_bool(struct d2c_json *json, const char *key, bool value);
void d2c_json_null(struct d2c_json *json, const char *key);
