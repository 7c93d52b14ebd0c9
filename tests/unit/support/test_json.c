#include "support/array.h"
#include "support/json.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

struct capture {
	struct d2c_json json;
	char *text;
	size_t size;
};

static void start(struct capture *capture, unsigned indent)
{
	capture->json = (struct d2c_json){ .out = open_memstream(&capture->text, &capture->size),
					   .indent = indent };
	assert_non_null(capture->json.out);
}

static void expect(struct capture *capture, const char *name, const char *wanted)
{
	fclose(capture->json.out);
	if (strcmp(capture->text, wanted) != 0)
		fail_msg("%s: %s", name, capture->text);
	free(capture->text);
}

static void any_bytes_make_a_valid_string(void **state)
{
	static const struct {
		const char *name, *bytes, *json;
	} rows[] = {
		{ "empty", "", "\"\"" },
		{ "short escapes", "a\"\\\n\tb", "\"a\\\"\\\\\\n\\tb\"" },
		{ "control", "\x1b\x01", "\"\\u001b\\u0001\"" },
		{ "UTF-8", "\xc3\xa9\xf0\x9f\x98\x80", "\"\xc3\xa9\xf0\x9f\x98\x80\"" },
		{ "sequence cut short", "\xe2\x82", "\"\\u00e2\\u0082\"" },
		{ "overlong", "\xc0\xaf", "\"\\u00c0\\u00af\"" },
		{ "surrogate", "\xed\xa0\x80", "\"\\u00ed\\u00a0\\u0080\"" },
		{ "past Unicode", "\xf4\x90\x80\x80", "\"\\u00f4\\u0090\\u0080\\u0080\"" },
	};
	struct capture capture;

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		start(&capture, 0);
		d2c_json_string(&capture.json, NULL, rows[i].bytes);
		expect(&capture, rows[i].name, rows[i].json);
	}
}

static void write_sample(struct d2c_json *json)
{
	d2c_json_open_object(json, NULL);
	d2c_json_open_array(json, "none");
	d2c_json_close_array(json);
	d2c_json_open_array(json, "some");
	d2c_json_int(json, NULL, -1);
	d2c_json_real(json, NULL, INFINITY);
	d2c_json_close_array(json);
	d2c_json_close_object(json);
}

static void values_nest(void **state)
{
	struct capture capture;

	(void)state;
	start(&capture, 0);
	write_sample(&capture.json);
	expect(&capture, "on one line", "{\"none\":[],\"some\":[-1,null]}\n");
	start(&capture, 1);
	write_sample(&capture.json);
	expect(&capture, "indented", "{\n \"none\": [],\n \"some\": [\n  -1,\n  null\n ]\n}\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_bytes_make_a_valid_string),
		cmocka_unit_test(values_nest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
