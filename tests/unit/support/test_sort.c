#include "support/array.h"
#include "support/sort.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
	MOST = 6
};

static void sorts_and_keeps_the_order_of_equals(void **state)
{
	static const struct {
		const char *name;
		size_t count;
		uint64_t keys[MOST];
		uint32_t order[MOST];
	} rows[] = {
		{ "empty", 0, { 0 }, { 0 } },
		{ "all equal", 3, { 7, 7, 7 }, { 0, 1, 2 } },
		{ "one byte varies", 4, { 0x1ff, 0x100, 0x1ff, 0x180 }, { 1, 3, 0, 2 } },
		{ "two bytes vary", 3, { 0x20001, 0x10002, 0x10001 }, { 2, 1, 0 } },
		{ "all bytes vary", 4, { UINT64_MAX, 0, UINT64_C(1) << 63, 255 }, { 1, 3, 2, 0 } },
	};

	(void)state;
	for (size_t row = 0; row < D2C_COUNT_OF(rows); row++) {
		struct d2c_keyed list[MOST] = { 0 };

		for (uint32_t i = 0; i < rows[row].count; i++)
			list[i] = (struct d2c_keyed){ rows[row].keys[i], i };
		assert_true(d2c_sort_keyed(list, rows[row].count));
		for (size_t i = 0; i < rows[row].count; i++)
			if (list[i].value != rows[row].order[i] ||
			    list[i].key != rows[row].keys[rows[row].order[i]])
				fail_msg("%s: wrong element at %zu", rows[row].name, i);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(sorts_and_keeps_the_order_of_equals) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
