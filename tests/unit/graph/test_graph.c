#include "graph/shapes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static void a_pool_extends_its_base(void **state)
{
	struct d2c_names base, child;
	d2c_name shared;
	char text[16];

	(void)state;
	d2c_names_init(&base, NULL);
	shared = d2c_names_add(&base, "shared");
	d2c_names_init(&child, &base);
	assert_int_equal(d2c_names_add(&child, "shared"), shared);
	assert_int_equal(d2c_names_add(&child, ""), 0);
	for (unsigned round = 0; round < 2; round++) {
		for (unsigned i = 0; i < 1000; i++) {
			snprintf(text, sizeof(text), "name%u", i);
			assert_int_equal(d2c_names_add(&child, text), shared + 1 + i);
		}
	}
	assert_string_equal(d2c_names_text(&child, shared + 8), "name7");
	assert_int_equal(d2c_names_find(&base, "name7", 5), 0);
	d2c_names_free(&child);
	d2c_names_free(&base);
}

static void only_members_may_close_a_cycle(void **state)
{
	/* Type 1 is a pointer to type 2, whose edge is its only item if it has one. */
	static const struct {
		const char *name;
		struct d2c_type second;
		d2c_id edge;
		bool is_sound;
	} rows[] = {
		{ "a list", { D2C_STRUCT, .item_count = 1 }, 1, true },
		{ "a typedef of void", { .kind = D2C_TYPEDEF }, 0, true },
		{ "a typedef of the pointer", { D2C_TYPEDEF, .ref = 1 }, 0, false },
		{ "a const of itself", { D2C_CONST, .ref = 2 }, 0, false },
		{ "a parameter", { D2C_PROTO, .item_count = 1 }, 1, false },
		{ "a member of no type", { D2C_STRUCT, .item_count = 1 }, 3, false },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		struct d2c_names names;
		struct d2c_graph graph;
		struct d2c_error err;

		d2c_names_init(&names, NULL);
		d2c_graph_init(&graph, &names, 8);
		d2c_graph_add(&graph, &(struct d2c_type){ D2C_POINTER, .ref = 2 }, NULL);
		d2c_graph_add(&graph, &rows[i].second, &(struct d2c_item){ .type = rows[i].edge });
		if (d2c_graph_check(&graph, &err) != rows[i].is_sound)
			fail_msg("%s", rows[i].name);
		d2c_graph_free(&graph);
	}
}

static void shapes_are_equal_only_if_their_records_are(void **state)
{
	const struct d2c_type type = { D2C_STRUCT, .size = 4, .item_count = 1 };
	const struct d2c_item at_0 = { .value = 0 }, at_8 = { .value = 8 };
	struct d2c_shapes shapes;
	struct d2c_names names;
	d2c_id first;

	(void)state;
	d2c_names_init(&names, NULL);
	d2c_shapes_init(&shapes, &names, 8);
	first = d2c_shapes_intern(&shapes, &type, &at_0, 20);
	assert_int_not_equal(d2c_shapes_intern(&shapes, &type, &at_8, 30), first);
	assert_int_equal(d2c_shapes_intern(&shapes, &type, &at_0, 10), first);
	assert_int_equal(shapes.first_seen.at[first], 10);
	d2c_shapes_free(&shapes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pool_extends_its_base),
		cmocka_unit_test(only_members_may_close_a_cycle),
		cmocka_unit_test(shapes_are_equal_only_if_their_records_are),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
