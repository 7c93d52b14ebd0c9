/* Containers spelled word by word, with no help from the code under test. */
#include "ctf/read.h"
#include "format/ctf_family/raise.h"
#include "inspect/dump/ctf_dump.h"

#include <setjmp.h>
#include <stdarg.h>
#include <zlib.h>

#include <cmocka.h>

#define STRINGS "\0int\0a\0void\0int bitfield\0unsigned long:3\0a:2\0long unsigned int\0long long"
enum {
	NAME_INT = 1,
	NAME_A = 5,
	NAME_VOID = 7,
	NAME_FREEBSD_FIELD = 12,
	NAME_ILLUMOS_FIELD = 25,
	NAME_ENUM_FIELD = 41,
	NAME_GCC_LONG = 45,
	NAME_LONG_LONG = 63,
};

/* Little-endian version 2, in which two halves make a word. */
#define PAIR(first, second) ((uint32_t)(second) << 16 | (first))
#define HEAD(kind, name, count, size_or_type) \
	(name), PAIR(D2C_CTF_##kind << 11 | (count), size_or_type)
#define INTEGER(name, size, shift, bits) \
	HEAD(INTEGER, name, 0, size), 1 << 24 | (shift) << 16 | (bits)
#define WORDS(...) { { __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t) }

struct words {
	uint32_t at[24];
	size_t count;
};

struct reading {
	struct d2c_buffer bytes;
	struct d2c_ctf_view view;
	struct d2c_names names;
	struct d2c_graph stored, raised;
	struct d2c_error err;
};

/* Type 1 is int, and the given types follow it. There is one function: int (int, ...). */
static struct d2c_buffer container(const struct words *types)
{
	static const uint32_t start[] = { NAME_A, 1, PAIR(5 << 11 | 2, 1), PAIR(1, 0),
					  INTEGER(NAME_INT, 4, 0, 32) };
	const size_t header[] = {
		PAIR(0xcff1, 2), 0, 0, 0, 8, 8, 16, sizeof(start) + 4 * types->count,
		sizeof(STRINGS)
	};
	struct d2c_buffer out = { 0 };

	for (size_t i = 0; i < D2C_COUNT_OF(header); i++)
		d2c_put_uint(&out, 4, header[i]);
	for (size_t i = 0; i < D2C_COUNT_OF(start); i++)
		d2c_put_uint(&out, 4, start[i]);
	for (size_t i = 0; i < types->count; i++)
		d2c_put_uint(&out, 4, types->at[i]);
	d2c_put_bytes(&out, STRINGS, sizeof(STRINGS));
	return out;
}

static struct d2c_buffer compressed(struct d2c_buffer plain)
{
	struct d2c_buffer out = { 0 };
	uint8_t stream[512];
	uLongf size = sizeof(stream);

	assert_int_equal(compress(stream, &size, plain.data + 36, plain.size - 36), Z_OK);
	plain.data[3] = 1;
	d2c_put_bytes(&out, plain.data, 36);
	d2c_put_bytes(&out, stream, size);
	d2c_buffer_free(&plain);
	return out;
}

static bool read_all(struct reading *r, struct d2c_buffer bytes)
{
	*r = (struct reading){ .bytes = bytes };
	d2c_names_init(&r->names, NULL);
	d2c_graph_init(&r->stored, &r->names, 8);
	return d2c_ctf_view_open(&r->view, d2c_buffer_bytes(&r->bytes), NULL, &r->err) &&
	       d2c_ctf_read(&r->view, &r->stored, NULL, &r->err) &&
	       d2c_ctf_raise(&r->stored, (struct d2c_roots){ 0 }, &r->raised, &(d2c_id){ 0 },
			     &r->err);
}

static void finish(struct reading *r)
{
	d2c_graph_free(&r->raised);
	d2c_graph_free(&r->stored);
	d2c_names_free(&r->names);
	d2c_ctf_view_close(&r->view);
	d2c_buffer_free(&r->bytes);
}

static void expect_refusal(const char *name, struct d2c_buffer bytes, const char *cause)
{
	struct reading r;

	if (read_all(&r, bytes) || !strstr(r.err.text, cause))
		fail_msg("%s: '%s'", name, r.err.text);
	finish(&r);
}

static void damaged_types_are_refused(void **state)
{
	static const struct {
		const char *cause;
		struct words types;
	} rows[] = {
		{ "runs past the end", WORDS(NAME_A) },
		{ "runs past the end", WORDS(HEAD(STRUCT, 0, 2, 8), NAME_A, PAIR(1, 0)) },
		{ "runs past the end", WORDS(HEAD(STRUCT, 0, 0, 0xffff), 0) },
		{ "unknown kind 14", WORDS(0, PAIR(14 << 11, 0)) },
		{ "type 2: refers to type 3, which does not exist", WORDS(HEAD(POINTER, 0, 0, 3)) },
		{ "type 32769, which does not exist", WORDS(HEAD(CONST, 0, 0, 0x8001)) },
		{ "type 9, which does not exist", WORDS(HEAD(ARRAY, 0, 0, 0), PAIR(1, 9), 2) },
		{ "outside the strings", WORDS(HEAD(TYPEDEF, sizeof(STRINGS), 0, 1)) },
		{ "ELF symbols' strings", WORDS(HEAD(TYPEDEF, 0x80000001, 0, 1)) },
		{ "in terms of itself", WORDS(HEAD(TYPEDEF, NAME_A, 0, 3), HEAD(CONST, 0, 0, 2)) },
		{ "past the limit",
		  WORDS(HEAD(STRUCT, 0, 1, 8192), NAME_A, PAIR(1, 0), 1 << 16, 0) },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++)
		expect_refusal(rows[i].cause, container(&rows[i].types), rows[i].cause);
}

static void damaged_headers_are_refused(void **state)
{
	static const struct {
		const char *cause;
		size_t offset;
		uint32_t word;
		bool compress;
	} rows[] = {
		{ "magic number", 0, PAIR(0xcff2, 2), false },
		{ "GNU's CTF", 0, PAIR(0xdff2, 4), false },
		{ "version 1 is not supported", 0, PAIR(0xcff1, 1), false },
		{ "stream does not give", 0, PAIR(0xcff1, 0x102), false },
		{ "parent lies outside the strings", 8, 1000, false },
		{ "a child of 'int'", 8, NAME_INT, false },
		{ "out of order", 16, 12, false },
		{ "misaligned", 20, 9, false },
		{ "function runs past the end", 24, 12, false },
		{ "truncated", 32, sizeof(STRINGS) + 1, false },
		{ "start and end with a NUL", 32, sizeof(STRINGS) - 1, false },
		{ "limit of 1 GiB", 32, UINT32_MAX, true },
		{ "would expand", 32, 1 << 29, true },
		{ "stream does not give", 32, sizeof(STRINGS) + 1, true },
		{ "stream does not give", 32, sizeof(STRINGS) - 1, true },
		{ "label lies outside the strings", 36, 1000, false },
		{ "kind 6 among the functions", 44, PAIR(6 << 11, 0), false },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct d2c_buffer bytes = container(&(struct words){ 0 });

		if (rows[i].compress)
			bytes = compressed(bytes);
		d2c_store32(bytes.data + rows[i].offset, rows[i].word, false);
		expect_refusal(rows[i].cause, bytes, rows[i].cause);
	}
}

static void joined_containers_are_refused(void **state)
{
	struct d2c_buffer second = container(&(struct words){ 0 });
	struct d2c_buffer joined = compressed(container(&(struct words){ 0 }));

	(void)state;
	d2c_put_zeros(&joined, 3);
	d2c_put_bytes(&joined, second.data, second.size);
	expect_refusal("joined", joined, "a linker has joined");
	d2c_buffer_free(&second);
}

static void dialects_read_alike(void **state)
{
	static const struct {
		const char *name;
		struct words illumos, freebsd;
	} rows[] = {
		{ "count and root mark", WORDS(INTEGER(NAME_A, 1, 0, 8)),
		  WORDS(HEAD(INTEGER, NAME_A, 0x401, 1), 1 << 24 | 8) },
		{ "array size", WORDS(HEAD(ARRAY, 0, 0, 0), PAIR(1, 1), 3),
		  WORDS(HEAD(ARRAY, 0, 1, 12), PAIR(1, 1), 3) },
		{ "long array size", WORDS(HEAD(ARRAY, 0, 0, 0), PAIR(1, 1), 1 << 20),
		  WORDS(HEAD(ARRAY, 0, 1, 0xffff), 0, 1 << 22, PAIR(1, 1), 1 << 20) },
		{ "declared struct", WORDS(HEAD(FORWARD, NAME_A, 0, 6)),
		  WORDS(HEAD(FORWARD, NAME_A, 0, 0)) },
		{ "declared enum", WORDS(HEAD(ENUM, NAME_A, 0, 4)),
		  WORDS(HEAD(FORWARD, NAME_A, 0, 8)) },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct reading a, b;

		assert_true(read_all(&a, compressed(container(&rows[i].illumos))));
		assert_true(read_all(&b, container(&rows[i].freebsd)));
		if (memcmp(d2c_graph_type(&a.stored, 2), d2c_graph_type(&b.stored, 2),
			   sizeof(struct d2c_type)) != 0)
			fail_msg("%s: the records differ", rows[i].name);
		finish(&a);
		finish(&b);
	}
}

static void members_are_raised(void **state)
{
#define HOLDER HEAD(STRUCT, 0, 1, 8), NAME_A, PAIR(3, 32)
	static const struct {
		const char *name, *base;
		unsigned kind, size, offset, width;
		struct words types;
	} rows[] = {
		{ "old FreeBSD", "int", D2C_INT, 4, 32, 5,
		  WORDS(HOLDER, INTEGER(NAME_INT, 4, 0, 5)) },
		{ "shifted", "int", D2C_INT, 4, 35, 5, WORDS(HOLDER, INTEGER(NAME_INT, 4, 3, 5)) },
		{ "new FreeBSD", "int", D2C_INT, 4, 32, 32,
		  WORDS(HOLDER, INTEGER(NAME_FREEBSD_FIELD, 4, 0, 32)) },
		{ "absent base", "unsigned long", D2C_INT, 8, 32, 3,
		  WORDS(HOLDER, INTEGER(NAME_ILLUMOS_FIELD, 1, 0, 3)) },
		{ "enum", "a", D2C_ENUM, 2, 32, 2,
		  WORDS(HOLDER, INTEGER(NAME_ENUM_FIELD, 1, 0, 2), HEAD(ENUM, NAME_A, 0, 2)) },
		{ "void", "", D2C_VOID, 0, 32, 0, WORDS(HOLDER, INTEGER(NAME_VOID, 0, 0, 0)) },
		{ "hole", "", D2C_VOID, 0, 32, 0, WORDS(HOLDER, HEAD(UNKNOWN, 0, 0, 0)) },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		const struct d2c_item *member;
		const struct d2c_type *base;
		struct reading r;

		assert_true(read_all(&r, container(&rows[i].types)));
		member = d2c_graph_items(&r.raised, 2);
		base = d2c_graph_type(&r.raised, member->type);
		if (member->value != d2c_member_value(rows[i].offset, rows[i].width) ||
		    base->kind != rows[i].kind || base->size != rows[i].size ||
		    strcmp(d2c_graph_text(&r.raised, base->name), rows[i].base) != 0)
			fail_msg("%s: wrong member", rows[i].name);
		finish(&r);
	}
}

/* On Unix a pointer is as large as a long. */
static void a_long_gives_the_size_of_a_pointer(void **state)
{
	static const struct {
		const char *name;
		unsigned size;
		struct words types;
	} rows[] = {
		{ "as gcc spells it", 4, WORDS(INTEGER(NAME_GCC_LONG, 4, 0, 32)) },
		{ "after a long long", 4,
		  WORDS(INTEGER(NAME_LONG_LONG, 8, 0, 64), INTEGER(NAME_GCC_LONG, 4, 0, 32)) },
		{ "only a bit-field", 8, WORDS(INTEGER(NAME_ILLUMOS_FIELD, 4, 0, 3)) },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct reading r;

		assert_true(read_all(&r, container(&rows[i].types)));
		if (d2c_ctf_pointer_size(&r.view) != rows[i].size)
			fail_msg("%s: wrong size", rows[i].name);
		finish(&r);
	}
}

/* Whatever a changed or missing byte makes of it, nothing may be read out of bounds. */
static void no_damage_is_fatal(void **state)
{
	static const struct words types =
		WORDS(HEAD(STRUCT, NAME_A, 1, 8), NAME_A, PAIR(3, 0), HEAD(POINTER, 0, 0, 4),
		      HEAD(FUNCTION, 0, 1, 1), PAIR(5, 0), HEAD(ARRAY, 0, 0, 0), PAIR(2, 1), 3,
		      HEAD(ENUM, 0, 1, 4), NAME_A, 7);
	static const uint8_t changes[] = { 0, 1, 2, 8, 0x80, 0xff };
	struct d2c_buffer whole = container(&types);

	(void)state;
	for (size_t i = 0; i < whole.size * sizeof(changes); i++) {
		size_t at = i / sizeof(changes);
		uint8_t change = changes[i % sizeof(changes)];
		struct d2c_buffer bytes = { 0 }, text = { 0 };
		struct d2c_ctf_view view;
		struct reading r;

		d2c_put_bytes(&bytes, whole.data, change ? whole.size : at);
		bytes.data[at] ^= change;
		if (read_all(&r, bytes))
			assert_true(change && d2c_graph_check(&r.raised, &r.err));
		if (d2c_ctf_view_open(&view, d2c_buffer_bytes(&bytes), NULL, &r.err))
			assert_true(d2c_ctf_dump(&view,
						 &(struct d2c_ctf_dump_options){ .flavor = at % 2 },
						 &text, &r.err));
		d2c_ctf_view_close(&view);
		d2c_buffer_free(&text);
		finish(&r);
	}
	d2c_buffer_free(&whole);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(damaged_types_are_refused),
		cmocka_unit_test(damaged_headers_are_refused),
		cmocka_unit_test(joined_containers_are_refused),
		cmocka_unit_test(dialects_read_alike),
		cmocka_unit_test(members_are_raised),
		cmocka_unit_test(a_long_gives_the_size_of_a_pointer),
		cmocka_unit_test(no_damage_is_fatal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
