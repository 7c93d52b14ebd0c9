/* Lowering and encoding, and that reading gives the lowered records back. */
#include "ctf/encode.h"
#include "ctf/read.h"
#include "format/ctf_family/kinds.h"
#include "format/ctf_family/lower.h"
#include "graph/integers.h"
#include "graph/record.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define ADD(f, text, ...) add(f, text, (struct d2c_type){ __VA_ARGS__ }, NULL)

struct fixture {
	struct d2c_names names;
	struct d2c_graph neutral, lowered;
	struct d2c_losses losses;
	struct d2c_encoded encoded;
	struct d2c_error err;
	d2c_id integer;
};

static d2c_id add(struct fixture *f, const char *name, struct d2c_type type,
		  const struct d2c_item *items)
{
	type.name = d2c_names_add(&f->names, name);
	return d2c_graph_add(&f->neutral, &type, items);
}

static void start(struct fixture *f)
{
	*f = (struct fixture){ 0 };
	d2c_names_init(&f->names, NULL);
	d2c_graph_init(&f->neutral, &f->names, 8);
	d2c_graph_init(&f->lowered, &f->names, 8);
	f->integer = ADD(f, "int", .kind = D2C_INT, .flags = D2C_SIGNED, .size = 4, .detail = 32);
}

static void finish(struct fixture *f)
{
	d2c_buffer_free(&f->encoded.container);
	d2c_losses_free(&f->losses);
	d2c_graph_free(&f->lowered);
	d2c_graph_free(&f->neutral);
	d2c_names_free(&f->names);
}

/* Lowers the graph, and gives what became of one type. */
static d2c_id lower(struct fixture *f, d2c_id root)
{
	assert_true(d2c_ctf_lower(D2C_CTF_OF_SUN, &f->neutral, (struct d2c_roots){ &root, 1 },
				  &f->lowered, &f->losses, &f->err));
	assert_true(d2c_graph_check(&f->lowered, &f->err));
	return root;
}

static bool encode(struct fixture *f, const struct d2c_graph *graph,
		   struct d2c_ctf_encoding options)
{
	d2c_buffer_free(&f->encoded.container);
	f->encoded = (struct d2c_encoded){ 0 };
	return d2c_ctf_encode(graph, &options, &f->encoded, &f->err);
}

/* Reads the bytes, and insists on the records of `graph`. */
static void expect_read_back(struct fixture *f, const struct d2c_graph *graph)
{
	struct d2c_ctf_view view;
	struct d2c_graph read;

	if (graph->parent)
		d2c_graph_init_child(&read, &f->names, graph->parent);
	else
		d2c_graph_init(&read, &f->names, 8);
	if (!d2c_ctf_view_open(&view, d2c_buffer_bytes(&f->encoded.container), NULL, &f->err) ||
	    !d2c_ctf_read(&view, &read, NULL, &f->err))
		fail_msg("%s", f->err.text);
	assert_int_equal(read.types.count, graph->types.count);
	for (d2c_id id = read.first; id < d2c_graph_end(&read); id++)
		if (!d2c_records_equal(d2c_graph_type(graph, id), d2c_graph_items(graph, id),
				       d2c_graph_type(&read, id), d2c_graph_items(&read, id)))
			fail_msg("version %u: type %u differs", view.header.version, id);
	d2c_graph_free(&read);
	d2c_ctf_view_close(&view);
}

static void add_every_kind(struct fixture *f)
{
	/* Either side of each size at which a version changes its records. */
	static const uint64_t sizes[] = {
		8,	    8191,	8192,	    0xfffe,	0xffff,
		0x1fffffff, 0x20000000, 0xfffffffe, 0xffffffff, UINT64_C(1) << 40
	};
	d2c_name name = d2c_names_add(&f->names, "item");
	const struct d2c_item parameters[] = { { name, f->integer, 0 },
					       { 0, f->integer, 0 },
					       { 0 } };
	const struct d2c_item values[] = { { name, 0, (uint64_t)INT32_MIN },
					   { name, 0, INT32_MAX } };

	for (size_t i = 0; i < D2C_COUNT_OF(sizes); i++) {
		const struct d2c_item members[] = { { 0, f->integer, 0 },
						    { name, f->integer,
						      d2c_member_value(8 * sizes[i] - 3, 3) } };

		add(f, "s",
		    (struct d2c_type){
			    .kind = D2C_STRUCT + i % 2, .size = sizes[i], .item_count = 2 },
		    members);
	}
	for (uint32_t count = 0; count <= 3; count++)
		add(f, "", (struct d2c_type){ .kind = D2C_PROTO, .item_count = count }, parameters);
	for (uint32_t class = D2C_FLOAT_REAL; class <= D2C_FLOAT_INTERVAL; class++)
		for (uint64_t size = 2; size <= 32; size += 2)
			ADD(f, "f", .kind = D2C_FLOAT, .detail = class, .size = size);
	for (unsigned kind = D2C_STRUCT; kind <= D2C_ENUM; kind++)
		ADD(f, "declared", .kind = D2C_FORWARD, .detail = kind);
	for (unsigned kind = D2C_CONST; kind <= D2C_RESTRICT; kind++)
		ADD(f, "", .kind = kind, .ref = f->integer);
	add(f, "e",
	    (struct d2c_type){ .kind = D2C_ENUM, .flags = D2C_SIGNED, .size = 8, .item_count = 2 },
	    values);
	ADD(f, "empty", .kind = D2C_ENUM, .size = 4);
	ADD(f, "byte", .kind = D2C_ENUM, .size = 1);
	ADD(f, "_Bool", .kind = D2C_INT, .flags = D2C_BOOL, .size = 1, .detail = 8);
	ADD(f, "t", .kind = D2C_TYPEDEF, .ref = ADD(f, "", .kind = D2C_POINTER));
	ADD(f, "", .kind = D2C_ARRAY, .ref = f->integer, .size = UINT32_MAX);
	ADD(f, "", .kind = D2C_OPAQUE, .size = 16);
}

static void what_is_written_reads_back(void **state)
{
	struct fixture f;

	(void)state;
	start(&f);
	add_every_kind(&f);
	lower(&f, 0);
	for (unsigned i = 0; i < 8; i++) {
		assert_true(encode(&f, &f.lowered,
				   (struct d2c_ctf_encoding){ .version = 2 + i % 2,
							      .big_endian = i & 2,
							      .compress = i & 4,
							      .label = "item" }));
		assert_memory_equal(f.encoded.container.data, i & 2 ? "\xcf\xf1" : "\xf1\xcf", 2);
		expect_read_back(&f, &f.lowered);
	}
	finish(&f);
}

static void limits_choose_the_version(void **state)
{
	static const struct {
		unsigned kind;
		uint32_t types, items;
		bool child;
		const char *why_newer;
	} rows[] = {
		{ D2C_POINTER, 32767, 0, false, "" },
		{ D2C_POINTER, 32768, 0, false, "32768 types, where version 2 holds 32767" },
		{ D2C_POINTER, 32766, 0, true, "" },
		{ D2C_POINTER, 32767, 0, true, "32767 types, where version 2 holds 32766" },
		{ D2C_UNION, 1, 1023, true, "" },
		{ D2C_UNION, 1, 1024, false,
		  "union '' with 1024 members, where version 2 holds 1023" },
		{ D2C_PROTO, 1, 1023, false, "" },
		{ D2C_PROTO, 1, 1024, true,
		  "a function with 1024 parameters, where version 2 holds 1023" },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct d2c_ctf_encoding options = { .label = "same",
						    .parent_label = "same",
						    .parent_name = "p" };
		struct d2c_type type = { .kind = rows[i].kind, .item_count = rows[i].items };
		struct fixture f;

		start(&f);
		if (rows[i].child)
			d2c_graph_init_child(&f.lowered, &f.names, &f.neutral);
		else
			d2c_graph_init(&f.lowered, &f.names, 8);
		/* Each pointer but the last leads to the next, so that the highest id is used. */
		for (uint32_t n = 1; n <= rows[i].types; n++) {
			type.ref = n < rows[i].types ? f.lowered.first + n : 0;
			d2c_graph_add(&f.lowered, &type, NULL);
		}
		assert_true(encode(&f, &f.lowered, options));
		assert_string_equal(f.encoded.why_newer, rows[i].why_newer);
		assert_int_equal(f.encoded.version, *rows[i].why_newer ? 3 : 2);
		expect_read_back(&f, &f.lowered);
		options.version = 2;
		if (!encode(&f, &f.lowered, options))
			assert_true(*rows[i].why_newer && strstr(f.err.text, rows[i].why_newer));
		else
			assert_string_equal(rows[i].why_newer, "");
		finish(&f);
	}
}

static void signatures_are_written_inline(void **state)
{
	static const struct d2c_slot slots[] = {
		{ 1, true }, { 2, false }, { 3, true }, { 4, false }, { 5, false }
	};
	static const uint8_t sections[] = {
		1, 0, 0, 0, 2, 0, /* none */ 0, 0, /* int (int, ...) */ 2, 5 << 3, 1, 0, 1, 0, 0, 0
	};
	const struct d2c_type signature = {
		.kind = D2C_PROTO, .flags = D2C_SIGNATURE, .ref = 1, .item_count = 2
	};
	struct fixture f;

	(void)state;
	start(&f);
	add(&f, "", signature, NULL);

	d2c_id used = add(&f, "", signature, (struct d2c_item[]){ { 0, 1, 0 }, { 0 } });
	d2c_id roots[] = { 0, f.integer, used, 0, ADD(&f, "", .kind = D2C_POINTER, .ref = 1) };

	assert_true(d2c_ctf_lower(D2C_CTF_OF_SUN, &f.neutral, (struct d2c_roots){ roots, 5 },
				  &f.lowered, NULL, &f.err));
	assert_int_equal(f.lowered.types.count, 3);
	assert_true(encode(
		&f, &f.lowered,
		(struct d2c_ctf_encoding){ .slots = slots, .roots = roots, .slot_count = 5 }));
	assert_int_equal(f.encoded.type_count, 2);
	assert_memory_equal(f.encoded.container.data + D2C_CTF_HEADER_SIZE, sections,
			    sizeof(sections));
	finish(&f);
}

static void integers_get_their_usual_names(void **state)
{
	static const char *const rows[][2] = {
		{ "long unsigned int", "unsigned long" },
		{ "long long int", "long long" },
		{ "unsigned", "unsigned int" },
		{ "signed char", "char" },
		{ "short unsigned int", "unsigned short" },
		{ "__int128 unsigned", "unsigned __int128" },
		{ "long long long", NULL },
		{ "short char", NULL },
		{ "unsigned _BitInt", NULL },
		{ "integer", NULL },
		{ "", NULL },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		const char *name = d2c_usual_integer_name(rows[i][0]);

		if (name && rows[i][1] ? strcmp(name, rows[i][1]) != 0 : name != rows[i][1])
			fail_msg("'%s' became '%s'", rows[i][0], name ? name : "(nothing)");
	}
}

static void what_ctf_cannot_say_keeps_its_size(void **state)
{
	static const struct {
		const char *loss;
		struct d2c_type type;
		uint64_t value;
	} rows[] = {
		{ "floats without", { .kind = D2C_FLOAT, .size = 2 }, 0 },
		{ "only a name and a size", { .kind = D2C_OPAQUE, .size = 16 }, 0 },
		{ "only a name and a size", { .kind = D2C_OPAQUE, .size = 100000 }, 0 },
		{ "members left out", { .kind = D2C_STRUCT, .flags = D2C_PARTIAL, .size = 24 }, 0 },
		{ "arrays too long",
		  { .kind = D2C_ARRAY, .ref = 1, .size = UINT64_C(1) << 32 },
		  0 },
		{ "cut to 32 bits", { .kind = D2C_ENUM, .size = 8, .item_count = 1 }, UINT64_MAX },
		{ "as negative", { .kind = D2C_ENUM, .size = 4, .item_count = 1 }, 0x80000000 },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct fixture f;
		d2c_id id;

		start(&f);
		id = add(&f, "odd", rows[i].type, &(struct d2c_item){ .value = rows[i].value });
		assert_int_equal(d2c_graph_size_of(&f.lowered, lower(&f, id)),
				 d2c_graph_size_of(&f.neutral, id));
		assert_int_equal(f.losses.list.count, 1);
		assert_non_null(strstr(f.losses.list.at[0].reason, rows[i].loss));
		finish(&f);
	}
}

/* Readers take the first integer of a name, and the last struct. */
static void lookups_find_the_c_type(void **state)
{
	struct fixture f;

	(void)state;
	start(&f);
	ADD(&f, "char", .kind = D2C_INT, .size = 4, .detail = 32);
	ADD(&f, "s", .kind = D2C_STRUCT, .size = 1);
	ADD(&f, "s", .kind = D2C_STRUCT, .flags = D2C_PARTIAL, .size = 2);
	ADD(&f, "char", .kind = D2C_INT, .flags = D2C_SIGNED, .size = 1, .detail = 8);
	lower(&f, 0);
	for (d2c_id id = 1; id <= 5; id++)
		assert_int_equal(d2c_graph_type(&f.lowered, id)->size,
				 ((uint64_t[]){ 4, 2, 1, 4, 1 })[id - 1]);
	finish(&f);
}

static void long_chains_of_tags_and_qualifiers_collapse(void **state)
{
	enum {
		LENGTH = 100000
	};
	struct fixture f;
	d2c_id id;

	(void)state;
	start(&f);
	for (id = 2; id < LENGTH; id++)
		ADD(&f, "", .kind = id % 2 ? D2C_TYPE_TAG : D2C_CONST, .ref = id + 1);
	ADD(&f, "", .kind = D2C_ARRAY, .size = 2, .ref = LENGTH + 1);
	ADD(&f, "", .kind = D2C_CONST, .ref = f.integer);
	id = lower(&f, 2);
	assert_int_equal(d2c_graph_type(&f.lowered, id)->kind, D2C_ARRAY);
	assert_int_equal(f.lowered.types.count, 4);
	finish(&f);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_written_reads_back),
		cmocka_unit_test(limits_choose_the_version),
		cmocka_unit_test(signatures_are_written_inline),
		cmocka_unit_test(integers_get_their_usual_names),
		cmocka_unit_test(what_ctf_cannot_say_keeps_its_size),
		cmocka_unit_test(lookups_find_the_c_type),
		cmocka_unit_test(long_chains_of_tags_and_qualifiers_collapse),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
