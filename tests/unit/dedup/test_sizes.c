/*
 * Inputs that are large in one way each, with the number of types that must come out. They pass the
 * points where the work changes its method. To measure, give a size and the name of a test.
 */
#include "dedup/merge.h"
#include "dedup/minimise.h"
#include "dedup/subtract.h"
#include "programs.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

struct family {
	void (*write_unit)(struct d2c_graph *graph, size_t unit);
	size_t units, expected;
	size_t may_be_repeated; /* in a child of the same graph */
};

static size_t size = 100;

static d2c_id add(struct d2c_graph *graph, unsigned kind, const char *name, size_t number,
		  d2c_id ref)
{
	char text[32];

	snprintf(text, sizeof(text), "%s%zu", name, number);
	return d2c_graph_add(graph,
			     &(struct d2c_type){ .kind = (uint16_t)kind,
						 .name = d2c_names_add(graph->names, text),
						 .ref = ref,
						 .detail = kind == D2C_FORWARD ? D2C_STRUCT : 0 },
			     NULL);
}

static void add_member(struct d2c_graph *graph, d2c_id type)
{
	assert_true(D2C_PUSH(&graph->items, (struct d2c_item){ .type = type }));
	graph->types.at[graph->types.count - 1].item_count++;
}

/* `struct NAME0`, which is another in each version. */
static d2c_id add_clash(struct d2c_graph *graph, const char *name, size_t version)
{
	d2c_id id = add(graph, D2C_STRUCT, name, 0, 0);

	graph->types.at[id - 1].size = version;
	return id;
}

static void write_struct_chain(struct d2c_graph *graph, size_t unit)
{
	d2c_id last = add_clash(graph, "end", unit);

	for (size_t i = 0; i < size; i++, last++) {
		add(graph, D2C_STRUCT, "link", i, 0);
		add_member(graph, last);
	}
	add(graph, D2C_STRUCT, "all", 0, 0);
	for (d2c_id id = 1; id <= last; id++)
		add_member(graph, id);
}

static void write_typedef_chain(struct d2c_graph *graph, size_t unit)
{
	d2c_id last = add_clash(graph, "end", unit);

	for (size_t i = 0; i < size; i++)
		last = add(graph, D2C_TYPEDEF, "link", i, last);
}

static void write_nameless_ring(struct d2c_graph *graph, size_t unit)
{
	(void)unit;
	for (size_t i = 0; i < size; i++) {
		d2c_graph_add(graph, &(struct d2c_type){ .kind = D2C_STRUCT, .size = !i }, NULL);
		add_member(graph, (d2c_id)((i + 1) % size + 1));
	}
}

/* Units come in pairs with a `struct s` of their own; the second only declares `struct t`. */
static void write_own_struct(struct d2c_graph *graph, size_t unit)
{
	d2c_id s = add_clash(graph, "s", unit / 2);
	d2c_id t = unit % 2 ? add(graph, D2C_FORWARD, "t", 0, 0) : add_clash(graph, "t", unit % 4);

	add(graph, D2C_STRUCT, "holder", 0, 0);
	add_member(graph, s);
	add_member(graph, t);
}

static void write_namesakes(struct d2c_graph *graph, size_t unit)
{
	(void)unit;
	for (size_t i = 0; i < size; i++)
		add(graph, D2C_TYPEDEF, "t", 0, add_clash(graph, "s", i));
}

static void check_family(struct family family)
{
	struct d2c_graph *units = calloc(family.units, sizeof(*units));
	struct d2c_merge_input *inputs = calloc(family.units, sizeof(*inputs));
	struct d2c_graph merged, doubled, child;
	struct d2c_parent_index *index;
	struct d2c_names names;
	struct d2c_error err;

	if (!units || !inputs)
		abort();
	d2c_names_init(&names, NULL);
	for (size_t i = 0; i < family.units; i++) {
		d2c_graph_init(&units[i], &names, 8);
		family.write_unit(&units[i], i);
		inputs[i].graph = &units[i];
	}
	d2c_graph_init(&merged, &names, 8);
	assert_true(d2c_merge(inputs, family.units, &merged, &err));
	assert_int_equal(merged.types.count, family.expected);

	d2c_graph_init(&doubled, &names, 8);
	append_graph(&doubled, &merged);
	append_graph(&doubled, &merged);
	assert_true(d2c_minimise(&doubled, (struct d2c_roots){ 0 }, &err));
	assert_int_equal(doubled.types.count, family.expected);

	assert_true(d2c_parent_index_new(&merged, &index, &err));
	assert_true(d2c_subtract(index, &doubled, &child, (struct d2c_roots){ 0 }, &err));
	assert_true(child.types.count <= family.may_be_repeated);

	d2c_parent_index_free(index);
	d2c_graph_free(&child);
	d2c_graph_free(&doubled);
	d2c_graph_free(&merged);
	for (size_t i = 0; i < family.units; i++)
		d2c_graph_free(&units[i]);
	d2c_names_free(&names);
	free(inputs);
	free(units);
}

static void chain_of_structs_that_differs_at_its_end(void **state)
{
	(void)state;
	check_family((struct family){ write_struct_chain, 2, 2 * (size + 2), 0 });
}

static void chain_of_typedefs_that_differs_at_its_end(void **state)
{
	(void)state;
	check_family((struct family){ write_typedef_chain, 2, 2 * (size + 1), 0 });
}

static void ring_without_names(void **state)
{
	(void)state;
	check_family((struct family){ write_nameless_ring, 2, size, size });
}

static void many_units_with_a_struct_of_one_name(void **state)
{
	(void)state;
	check_family((struct family){ write_own_struct, 2 * size, 2 * size + 2, 0 });
}

static void one_unit_with_many_structs_of_one_name(void **state)
{
	(void)state;
	check_family((struct family){ write_namesakes, 2, 2 * size, 0 });
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(chain_of_structs_that_differs_at_its_end),
		cmocka_unit_test(chain_of_typedefs_that_differs_at_its_end),
		cmocka_unit_test(ring_without_names),
		cmocka_unit_test(many_units_with_a_struct_of_one_name),
		cmocka_unit_test(one_unit_with_many_structs_of_one_name),
	};

	if (argc > 1)
		size = strtoul(argv[1], NULL, 10);
	if (argc > 2)
		cmocka_set_test_filter(argv[2]);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
