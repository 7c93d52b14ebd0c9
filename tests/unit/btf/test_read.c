#include "btf/raise.h"
#include "btf/read.h"
#include "btf/rules.h"
#include "raw.h"

#include <stdlib.h>

struct reading {
	struct d2c_names names;
	struct d2c_btf btf;
	struct d2c_error err;
};

static bool start(struct reading *reading, const struct d2c_buffer *container)
{
	d2c_names_init(&reading->names, NULL);
	reading->btf = (struct d2c_btf){ 0 };
	return d2c_btf_view_open(&reading->btf.view, d2c_buffer_bytes(container), NULL,
				 &reading->err) &&
	       d2c_btf_read(&reading->btf, NULL, &reading->names, 0, &reading->err);
}

static void finish(struct reading *reading)
{
	d2c_btf_free(&reading->btf);
	d2c_names_free(&reading->names);
}

static void expect_refusal(struct d2c_buffer *container, const char *reason)
{
	struct reading reading;

	if (start(&reading, container))
		fail_msg("'%s' was not noticed", reason);
	if (!strstr(reading.err.text, reason))
		fail_msg("'%s' instead of '%s'", reading.err.text, reason);
	finish(&reading);
	d2c_buffer_free(container);
}

/* struct a { int b:3; }, with the width and two bits of the offset in the integer. */
static const struct raw_types old_bit_field = { WORDS(
	HEAD(INT, NAME_INT, 0, 4), 2 << 16 | 3, HEAD(TYPEDEF, NAME_B, 0, 2),
	HEAD(STRUCT, NAME_A, 1, 4), NAME_B, 3, 8, HEAD(ARRAY, 0, 0, 0), 4, 1, 7) };

static void malformed_types_are_refused(void **state)
{
	static const struct {
		const char *reason;
		struct raw_types types;
	} rows[] = {
		{ "unknown kind 23", { WORDS(0, 23 << 24, 0) } },
		{ "unknown kind 0", { WORDS(0, 0, 0) } },
		{ "type 2 runs past", { WORDS(0) } },
		{ "type 2 runs past", { WORDS(HEAD(STRUCT, 0, 0xffff, 0), 0, 1, 0) } },
		{ "not among the strings", { WORDS(HEAD(FWD, sizeof(STRINGS), 0, 0)) } },
		{ "not among the strings", { WORDS(HEAD(ENUM, 0, 1, 4), UINT32_MAX, 0) } },
		{ "type 3, which does not exist", { WORDS(HEAD(PTR, 0, 0, 3)) } },
		{ "in terms of itself", { WORDS(HEAD(CONST, 0, 0, 3), HEAD(PTR, 0, 0, 2)) } },
		{ "function 'a', is malformed", { WORDS(HEAD(FUNC, NAME_A, 0, 1)) } },
		{ "variable 'a', is malformed", { WORDS(HEAD(VAR, NAME_A, 0, 1), 3) } },
		{ "tag 'a', is malformed", { WORDS(HEAD(DECL_TAG, NAME_A, 0, 1), 0) } },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct d2c_buffer container = raw_btf(&rows[i].types, i % 2);

		expect_refusal(&container, rows[i].reason);
	}
}

static void malformed_headers_are_refused(void **state)
{
	static const struct {
		const char *reason;
		int offset; /* negative: from the end */
		uint8_t byte;
	} rows[] = {
		{ "magic", 0, 0 },
		{ "version 2", 2, 2 },
		{ "only 23 bytes", 4, 23 },
		{ "its types end past", 7, 0xff },
		{ "its types end past", 15, 0xff },
		{ "its strings end past", 19, 0xff },
		{ "does not end", -1, 'x' },
		{ "--parent", -(int)sizeof(STRINGS), 'x' },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct d2c_buffer container = raw_btf(&old_bit_field, false);
		uint8_t *origin = container.data + (rows[i].offset < 0 ? container.size : 0);

		origin[rows[i].offset] = rows[i].byte;
		expect_refusal(&container, rows[i].reason);
	}
}

static void ignore(void *context, enum d2c_btf_check check, const char *lifted, const char *text)
{
	(void)context, (void)check, (void)lifted, (void)text;
}

/* The sanitizers are the judges; each copy has its exact size. */
static void damage_is_survived(void **state)
{
	struct d2c_buffer whole = raw_btf(&old_bit_field, false);

	(void)state;
	for (size_t i = 0; i < whole.size * 9; i++) {
		size_t at = i / 9, bit = i % 9, size = bit == 8 ? at : whole.size;
		struct d2c_buffer copy = { .data = malloc(D2C_MAX(size, 1)), .size = size };
		struct d2c_btf_view view;
		struct reading reading;

		memcpy(copy.data, whole.data, size);
		if (bit < 8)
			copy.data[at] ^= 1 << bit;
		assert_true(!start(&reading, &copy) || bit < 8);
		if (d2c_btf_view_open(&view, d2c_buffer_bytes(&copy), NULL, &reading.err))
			assert_true(d2c_btf_check_rules(&view, 8, ignore, NULL, &reading.err));
		d2c_btf_view_close(&view);
		finish(&reading);
		d2c_buffer_free(&copy);
	}
	d2c_buffer_free(&whole);
}

static void a_longer_header_and_a_shared_suffix_are_read(void **state)
{
	static const struct raw_types types = { WORDS(HEAD(FWD, NAME_DOLLAR + 2, 0, 0),
						      HEAD(TYPEDEF, NAME_B, 0, 1)) };
	struct d2c_buffer usual = raw_btf(&types, false), longer = { 0 };
	size_t header = HEADER_SIZE;
	struct reading reading;

	(void)state;
	d2c_put_bytes(&longer, usual.data, header);
	d2c_put_zeros(&longer, 8);
	d2c_put_bytes(&longer, usual.data + header, usual.size - header);
	longer.data[offsetof(struct btf_header, hdr_len)] += 8;
	assert_true(start(&reading, &longer));
	assert_int_equal(d2c_graph_type(&reading.btf.graph, 2)->name,
			 d2c_graph_type(&reading.btf.graph, 3)->name);
	finish(&reading);
	d2c_buffer_free(&usual);
	d2c_buffer_free(&longer);
}

static void raising_moves_widths_into_members(void **state)
{
	struct d2c_buffer container = raw_btf(&old_bit_field, true);
	struct reading reading;
	struct d2c_graph neutral;

	(void)state;
	assert_true(start(&reading, &container));
	assert_true(d2c_btf_raise(&reading.btf.graph, (struct d2c_roots){ 0 }, &neutral,
				  &(d2c_id){ 0 }, &reading.err));
	assert_int_equal(d2c_graph_type(&neutral, 2)->detail, 32);
	assert_int_equal(d2c_graph_items(&neutral, 4)->value, d2c_member_value(10, 3));
	assert_int_equal(d2c_graph_type(&neutral, 5)->item_count, 0);
	assert_int_equal(d2c_graph_size_of(&neutral, 5), 28);
	d2c_graph_free(&neutral);
	finish(&reading);
	d2c_buffer_free(&container);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(malformed_types_are_refused),
		cmocka_unit_test(malformed_headers_are_refused),
		cmocka_unit_test(damage_is_survived),
		cmocka_unit_test(a_longer_header_and_a_shared_suffix_are_read),
		cmocka_unit_test(raising_moves_widths_into_members),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
