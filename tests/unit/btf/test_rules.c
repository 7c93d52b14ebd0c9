#include "btf/rules.h"
#include "raw.h"

#include <stdio.h>

#define ALWAYS D2C_BTF_CHECK_ALWAYS
#define STRICT D2C_BTF_CHECK_STRICT
#define NONE UINT32_MAX /* the component of a tag on a whole declaration */

struct complaints {
	unsigned count;
	enum d2c_btf_check check; /* of the first, as is the text */
	char text[400];
};

static void collect(void *context, enum d2c_btf_check check, const char *lifted, const char *text)
{
	struct complaints *complaints = context;

	if (complaints->count++)
		return;
	complaints->check = check;
	snprintf(complaints->text, sizeof(complaints->text), "%s%s%s", text,
		 lifted ? " before " : "", lifted ? lifted : "");
}

static struct complaints complaints_of(struct d2c_buffer *container)
{
	struct complaints complaints = { 0 };
	struct d2c_btf_view view;
	struct d2c_error err;

	assert_true(d2c_btf_view_open(&view, d2c_buffer_bytes(container), NULL, &err));
	assert_true(d2c_btf_check_rules(&view, 8, collect, &complaints, &err));
	d2c_btf_view_close(&view);
	d2c_buffer_free(container);
	return complaints;
}

static const struct {
	const char *complaint; /* NULL if the types are sound */
	enum d2c_btf_check check;
	struct raw_types types;
} rows[] = {
	{ NULL, ALWAYS, { WORDS(HEAD(STRUCT, NAME_A, 1, 8), NAME_B, 3, 0, HEAD(PTR, 0, 0, 2)) } },
	{ NULL, ALWAYS, { WORDS(HEAD(TYPE_TAG, NAME_DOLLAR, 0, 3), HEAD(CONST, 0, 0, 1)) } },
	{ NULL, ALWAYS, { WORDS(HEAD(STRUCT, 0, KIND_FLAG | 1, 4), NAME_B, 1, 3 << 24 | 29) } },
	{ NULL,
	  ALWAYS,
	  { WORDS(HEAD(FUNC_PROTO, 0, 2, 0), NAME_A, 1, 0, 0, HEAD(FUNC, NAME_B, 1, 2),
		  HEAD(DECL_TAG, NAME_A, 0, 3), 0) } },
	{ "[2] STRUCT 'a$b': 'a$b' is not an identifier before 7.4",
	  ALWAYS,
	  { WORDS(HEAD(STRUCT, NAME_DOLLAR, 0, 0)) } },
	{ "a name is missing", ALWAYS, { WORDS(HEAD(TYPEDEF, 0, 0, 1)) } },
	{ "cannot have a name", ALWAYS, { WORDS(HEAD(PTR, NAME_A, 0, 1)) } },
	{ "offset 99 is out of range", ALWAYS, { WORDS(HEAD(FWD, 99, 0, 0)) } },
	{ "not printable", ALWAYS, { WORDS(HEAD(DATASEC, NAME_CONTROL, 0, 4)) } },
	{ "vlen is not 0", ALWAYS, { WORDS(HEAD(PTR, 0, 0x10000, 1)) } },
	{ "vlen is not 0", ALWAYS, { WORDS(HEAD(PTR, 0, 1, 1)) } },
	{ "cannot have kind_flag", ALWAYS, { WORDS(HEAD(PTR, 0, KIND_FLAG, 1)) } },
	{ "type 3 does not exist", ALWAYS, { WORDS(HEAD(PTR, 0, 0, 3)) } },
	{ "encoding 0x3", ALWAYS, { WORDS(HEAD(INT, NAME_A, 0, 1), 3 << 24 | 8) } },
	{ "9 bits do not fit", ALWAYS, { WORDS(HEAD(INT, NAME_A, 0, 1), 1 << 16 | 8) } },
	{ "not 2, 4, 8, 12 or 16", ALWAYS, { WORDS(HEAD(FLOAT, NAME_A, 0, 10)) } },
	{ "not 1, 2, 4 or 8", ALWAYS, { WORDS(HEAD(ENUM, NAME_A, 0, 3)) } },
	{ "void", ALWAYS, { WORDS(HEAD(ARRAY, 0, 0, 0), 0, 1, 2) } },
	{ "member 1 lies before", ALWAYS, { WORDS(HEAD(STRUCT, 0, 2, 8), 0, 1, 32, 0, 1, 0) } },
	{ "not at offset 0", ALWAYS, { WORDS(HEAD(UNION, 0, 1, 8), NAME_A, 1, 32) } },
	{ "starts past the end", ALWAYS, { WORDS(HEAD(STRUCT, 0, 1, 4), NAME_A, 1, 40) } },
	{ "linkage", ALWAYS, { WORDS(HEAD(VAR, NAME_A, 0, 1), BTF_VAR_GLOBAL_EXTERN) } },
	{ "entry 1 starts before",
	  ALWAYS,
	  { WORDS(HEAD(VAR, NAME_A, 0, 1), 0, HEAD(DATASEC, NAME_DATA, 2, 8), 2, 0, 4, 2, 3, 4) } },
	{ "type tag 3 comes after",
	  ALWAYS,
	  { WORDS(HEAD(TYPEDEF, NAME_A, 0, 3), HEAD(TYPE_TAG, NAME_B, 0, 1)) } },
	{ "more than 32 modifiers", ALWAYS, { WORDS(HEAD(CONST, 0, 0, 2)) } },
	{ "on a tag before 6.15",
	  D2C_BTF_CHECK_FEATURE,
	  { WORDS(HEAD(TYPE_TAG, NAME_A, KIND_FLAG, 1)) } },
	{ "contains itself", STRICT, { WORDS(HEAD(STRUCT, 0, 1, 4), NAME_A, 2, 0) } },
	{ "contains itself", STRICT, { WORDS(HEAD(PTR, 0, 0, 2)) } },
	{ "ends past the end", STRICT, { WORDS(HEAD(STRUCT, 0, 1, 4), NAME_A, 1, 8) } },
	{ "does not start on a byte",
	  STRICT,
	  { WORDS(HEAD(STRUCT, 0, KIND_FLAG | 1, 8), NAME_A, 1, 3) } },
	{ "wider than its type",
	  STRICT,
	  { WORDS(HEAD(STRUCT, 0, KIND_FLAG | 1, 8), NAME_A, 1, 33 << 24) } },
	{ "not aligned",
	  STRICT,
	  { WORDS(HEAD(FLOAT, NAME_A, 0, 4), HEAD(STRUCT, 0, 1, 8), NAME_A, 2, 8) } },
	{ "member 0 has a type without a size",
	  STRICT,
	  { WORDS(HEAD(FWD, NAME_A, 0, 0), HEAD(STRUCT, 0, 1, 8), NAME_A, 2, 0) } },
	{ "4 GiB", STRICT, { WORDS(HEAD(ARRAY, 0, 0, 0), 1, 1, 1 << 30) } },
	{ "index type", STRICT, { WORDS(HEAD(PTR, 0, 0, 0), HEAD(ARRAY, 0, 0, 0), 1, 2, 1) } },
	{ "parameter 0 has a type without",
	  STRICT,
	  { WORDS(HEAD(FUNC_PROTO, 0, 2, 0), 0, 0, 0, 1) } },
	{ "parameter 0 has no name before 7.4",
	  STRICT,
	  { WORDS(HEAD(FUNC_PROTO, 0, 1, 0), 0, 1, HEAD(FUNC, NAME_A, 0, 2)) } },
	{ "not a FUNC_PROTO", STRICT, { WORDS(HEAD(FUNC, NAME_A, 0, 1)) } },
	{ "smaller than its type",
	  STRICT,
	  { WORDS(HEAD(VAR, NAME_A, 0, 1), 0, HEAD(DATASEC, NAME_DATA, 1, 8), 2, 0, 2) } },
	{ "cannot be tagged", STRICT, { WORDS(HEAD(DECL_TAG, NAME_A, 0, 1), NONE) } },
	{ "component 0 does not exist",
	  STRICT,
	  { WORDS(HEAD(STRUCT, 0, 0, 0), HEAD(DECL_TAG, NAME_A, 0, 2), 0) } },
};

static void each_broken_rule_is_named(void **state)
{
	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct d2c_buffer container = raw_btf(&rows[i].types, i % 2);
		struct complaints got = complaints_of(&container);

		if (rows[i].complaint
			    ? !strstr(got.text, rows[i].complaint) || got.check != rows[i].check
			    : got.count > 0)
			fail_msg("row %zu: got '%s', check %u", i, got.text, got.check);
	}
}

static void trailing_bytes_are_refused(void **state)
{
	struct d2c_buffer container = raw_btf(&rows[0].types, false);

	(void)state;
	d2c_put_zeros(&container, 1);
	assert_string_equal(complaints_of(&container).text, "the strings are not last");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_broken_rule_is_named),
		cmocka_unit_test(trailing_bytes_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
