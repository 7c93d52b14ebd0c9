#include "support/array.h"
#include "support/cursor.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static struct d2c_cursor over(const char *bytes, size_t size, bool big_endian)
{
	return d2c_cursor_at((struct d2c_bytes){ (const uint8_t *)bytes, size }, 0, big_endian);
}

static void take_stays_in_bounds(void **state)
{
	static const struct {
		const char *name;
		uint64_t size;
		bool fits;
	} rows[] = {
		{ "nothing", 0, true },
		{ "up to the end", 4, true },
		{ "one too many", 5, false },
		{ "a length that wraps", UINT64_MAX, false },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct d2c_cursor in = over("abcd", 4, false);
		bool fits = d2c_take(&in, rows[i].size) != NULL;

		if (fits != rows[i].fits || in.overrun == fits || in.at > in.end)
			fail_msg("%s", rows[i].name);
	}
}

static void integers_have_either_order(void **state)
{
	struct d2c_cursor little = over("\1\2\3\4\5", 5, false), big = over("\1\2\3\4\5", 5, true);

	(void)state;
	assert_int_equal(d2c_take_uint(&little, 3), 0x030201);
	assert_int_equal(d2c_take_uint(&big, 3), 0x010203);
	assert_int_equal(d2c_take16(&big), 0x0405);
	assert_int_equal(d2c_take32(&little), 0);
	assert_true(little.overrun && !big.overrun);
}

/* The first rows are the examples of the DWARF standard. */
static void leb128(void **state)
{
	static const struct {
		const char *name, *bytes;
		size_t size;
		int64_t value;
		bool is_signed, overruns;
	} rows[] = {
		{ "127", "\x7f", 1, 127, false, false },
		{ "12857", "\xb9\x64", 2, 12857, false, false },
		{ "-2", "\x7e", 1, -2, true, false },
		{ "127, signed", "\xff\x00", 2, 127, true, false },
		{ "-129", "\xff\x7e", 2, -129, true, false },
		{ "the lowest", "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x7f", 10, INT64_MIN, true,
		  false },
		{ "padded past 64 bits", "\x81\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x00", 12, 1,
		  false, false },
		{ "unfinished", "\x81\x81", 2, 0, false, true },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct d2c_cursor in = over(rows[i].bytes, rows[i].size, false);

		if ((int64_t)d2c_take_leb128(&in, rows[i].is_signed) != rows[i].value ||
		    in.overrun != rows[i].overruns || d2c_cursor_left(&in))
			fail_msg("%s", rows[i].name);
	}
}

static void strings_must_end(void **state)
{
	struct d2c_bytes bytes = { (const uint8_t *)"ab\0cd", 5 };
	struct d2c_cursor in = d2c_cursor_at(bytes, 0, false);

	(void)state;
	assert_string_equal(d2c_take_string(&in), "ab");
	assert_string_equal(d2c_take_string(&in), "");
	assert_true(in.overrun);
	assert_string_equal(d2c_string_at(bytes, 1), "b");
	assert_null(d2c_string_at(bytes, 3));
	assert_null(d2c_string_at(bytes, 5));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(take_stays_in_bounds),
		cmocka_unit_test(integers_have_either_order),
		cmocka_unit_test(leb128),
		cmocka_unit_test(strings_must_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
