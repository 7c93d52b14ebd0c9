/* Graphs of the shapes that deduplicators get wrong, each with its exact result. See notation.h. */
#include "dedup/merge.h"
#include "dedup/minimise.h"
#include "dedup/subtract.h"
#include "notation.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
	MAX_INPUTS = 4
};

/* The units of docs/deduplication.md. Each has its pointers first, as the scan leaves them. */
#define UNIT_A "fwd pool, ptr 7, ptr 6, ptr 1, int int, struct key 5, struct node 2 3 4"
#define UNIT_B \
	"ptr 8, ptr 5, ptr 7, int long, struct key 4, int int, struct pool 6, struct node 1 2 3"
#define UNIT_C "fwd key, fwd pool, ptr 6, ptr 1, ptr 2, struct node 3 4 5"
#define UNIT_D "fwd key, ptr 1"

struct row {
	const char *name;
	const char *inputs[MAX_INPUTS];
	const char *expected;
};

typedef void operation(struct d2c_graph *inputs, size_t count, struct d2c_graph *result);

static void check_row(const struct row *row, operation *operate)
{
	struct d2c_graph inputs[MAX_INPUTS], result;
	struct d2c_buffer text = { 0 };
	struct d2c_names names;
	size_t count = 0;

	d2c_names_init(&names, NULL);
	for (; count < MAX_INPUTS && row->inputs[count]; count++) {
		d2c_graph_init(&inputs[count], &names, 8);
		graph_parse(&inputs[count], row->inputs[count]);
	}
	d2c_graph_init(&result, &names, 8);
	operate(inputs, count, &result);
	graph_print(&result, &text);
	d2c_put_zeros(&text, 1);
	if (strcmp((const char *)text.data, row->expected) != 0)
		fail_msg("%s:\n  got      %s\n  expected %s", row->name, text.data, row->expected);
	while (count > 0)
		d2c_graph_free(&inputs[--count]);
	d2c_graph_free(&result);
	d2c_buffer_free(&text);
	d2c_names_free(&names);
}

static void merge(struct d2c_graph *graphs, size_t count, struct d2c_graph *result)
{
	struct d2c_merge_input inputs[MAX_INPUTS] = { 0 };
	struct d2c_error err;

	for (size_t i = 0; i < count; i++)
		inputs[i].graph = &graphs[i];
	assert_true(d2c_merge(inputs, count, result, &err));
}

static void merges_units(void **state)
{
	static const struct row rows[] = {
		{ "the manual's example",
		  { UNIT_A, UNIT_B },
		  "ptr 6, ptr 5, ptr 9, int int, struct key 4, struct node 1 2 3, int long, "
		  "struct key 7, struct pool 4, struct node 12 11 3, ptr 8, ptr 10" },
		{ "the manual's example, with two units that only declare the key",
		  { UNIT_A, UNIT_B, UNIT_C, UNIT_D },
		  "ptr 7, ptr 6, ptr 10, int int, fwd key, struct key 4, struct node 1 2 3, "
		  "int long, struct key 8, struct pool 4, struct node 14 12 3, "
		  "ptr 9, ptr 5, ptr 11" },
		{ "no units", { NULL }, "" },
		{ "an empty unit", { "", "int i" }, "int i" },
		{ "a cycle in two units",
		  { "struct s 2, ptr 1", "ptr 2, struct s 1" },
		  "struct s 2, ptr 1" },
		{ "a forward takes the only definition",
		  { "fwd s, ptr 1", "struct s" },
		  "ptr 2, struct s" },
		{ "an enum forward too", { "fwd-enum e, ptr 1", "enum e" }, "ptr 2, enum e" },
		{ "but not one of another kind",
		  { "fwd-union s", "struct s" },
		  "fwd-union s, struct s" },
		{ "two definitions leave a forward open",
		  { "struct s", "struct s 0", "fwd s, ptr 1" },
		  "fwd s, struct s, struct s 0, ptr 1" },
		{ "a clash divides the structs that cite it, at any depth",
		  { "struct s, struct a 1, struct b 2", "struct s 0, struct a 1, struct b 2" },
		  "struct s, struct a 1, struct b 2, struct s 0, struct a 4, struct b 5" },
		{ "a shared struct shows which definition a forward means",
		  { "struct s", "struct s 0, ptr 1, struct a 2",
		    "fwd s, ptr 1, struct a 2, sig 2" },
		  "struct s, struct s 0, ptr 2, struct a 3, sig 3" },
		{ "a shared pointer shows nothing",
		  { "struct s", "struct s 0, ptr 1", "fwd s, ptr 1" },
		  "fwd s, struct s, struct s 0, ptr 3, ptr 1" },
		{ "the evidence passes through a unit that has only a forward",
		  { "struct s", "struct s 0, typedef a 1", "fwd s, typedef a 1, typedef b 1",
		    "fwd s, typedef b 1, ptr 1" },
		  "struct s, struct s 0, typedef a 2, typedef b 2, ptr 2" },
		{ "evidence for both leaves the forward open",
		  { "struct s, typedef a 1", "struct s 0, typedef b 1",
		    "fwd s, typedef a 1, typedef b 1, ptr 1" },
		  "fwd s, struct s, typedef a 2, struct s 0, typedef b 4, ptr 1" },
		{ "a forward joins the variant that its other names agree with",
		  { "struct s, struct t, struct a 1 2", "struct s 0, struct t 0, struct a 1 2",
		    "fwd s, struct t 0, struct a 1 2" },
		  "struct s, struct t, struct a 1 2, struct s 0, struct t 0, struct a 4 5" },
		{ "two definitions in one unit",
		  { "struct s, struct s 0, ptr 1, ptr 2" },
		  "struct s, struct s 0, ptr 1, ptr 2" },
		{ "the same cycle twice in one unit",
		  { "struct s 2, ptr 1, struct s 4, ptr 3", "fwd s, typedef t 1" },
		  "struct s 2, ptr 1, typedef t 1" },
		{ "the same definition twice in one unit",
		  { "struct s, struct s, ptr 1, ptr 2" },
		  "struct s, ptr 1" },
		{ "copies of a nameless cycle are no clash",
		  { "struct 2, ptr 1, struct s 2", "struct 2, ptr 1, struct s 2", "fwd s, ptr 1" },
		  "struct 2, ptr 1, struct s 2, ptr 3" },
		{ "a merged graph's open forward stays open",
		  { "fwd s, struct s, struct s 0, ptr 1" },
		  "fwd s, struct s, struct s 0, ptr 1" },
		{ "a declaration tag stays on its own struct",
		  { "struct s", "struct s 0, tag t 1" },
		  "struct s, struct s 0, tag t 2" },
		{ "variables are not merged",
		  { "int i, var v 1", "int i, var v 1" },
		  "int i, var v 1, var v 1" },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++)
		check_row(&rows[i], merge);
}

static void minimise(struct d2c_graph *inputs, size_t count, struct d2c_graph *result)
{
	struct d2c_error err;

	assert_int_equal(count, 1);
	*result = inputs[0];
	inputs[0] = (struct d2c_graph){ 0 };
	assert_true(d2c_minimise(result, (struct d2c_roots){ 0 }, &err));
}

static void minimises(void **state)
{
	static const struct row rows[] = {
		{ "nothing", { "" }, "" },
		{ "the first of equal types keeps its place",
		  { "ptr 4, int i, int j, int i, ptr 2" },
		  "ptr 2, int i, int j" },
		{ "a cycle and the same cycle unrolled",
		  { "struct 1, struct 3, struct 2" },
		  "struct 1" },
		{ "cycles that differ far from their start",
		  { "struct s 2, struct t 1 0, struct s 4, struct t 3 3" },
		  "struct s 2, struct t 1 0, struct s 4, struct t 3 3" },
		{ "a name that becomes unique takes its forward",
		  { "fwd s, ptr 1, struct s, struct s, ptr 4" },
		  "ptr 2, struct s" },
		{ "even if that forward is all that sets the definitions apart",
		  { "struct s 2, ptr 1, struct s 4, ptr 5, fwd s" },
		  "struct s 2, ptr 1" },
		{ "a forward stays when the definitions differ only deep down",
		  { "struct t, struct t 0, struct s 1, struct s 2, fwd s, ptr 3, ptr 5" },
		  "struct t, struct t 0, struct s 1, struct s 2, fwd s, ptr 3, ptr 5" },
		{ "functions merge, and variables do not",
		  { "proto, func f 1, func f 1, var v 1, var v 1" },
		  "proto, func f 1, var v 1, var v 1" },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++)
		check_row(&rows[i], minimise);
}

static void subtract(struct d2c_graph *inputs, size_t count, struct d2c_graph *result)
{
	struct d2c_parent_index *index;
	struct d2c_error err;

	assert_int_equal(count, 2);
	assert_true(d2c_parent_index_new(&inputs[0], &index, &err));
	assert_true(d2c_subtract(index, &inputs[1], result, (struct d2c_roots){ 0 }, &err));
	d2c_parent_index_free(index);
}

/* The inputs are the parent and the whole graph. The child's ids follow the parent's. */
static void subtracts(void **state)
{
	static const struct row rows[] = {
		{ "the manual's example",
		  { UNIT_A, UNIT_B },
		  "ptr 14, ptr 12, ptr 13, int long, struct key 11, struct pool 5, "
		  "struct node 8 9 10" },
		{ "an empty parent", { "", "int i" }, "int i" },
		{ "a cycle is shared",
		  { "struct s 2, ptr 1", "ptr 2, struct s 1, typedef t 1" },
		  "typedef t 2" },
		{ "a nameless cycle is shared", { "struct 2, ptr 1", "ptr 2, struct 1" }, "" },
		{ "another struct of the name stays, with all that reaches it",
		  { "struct s, struct a 1", "struct s 0, struct a 1" },
		  "struct s 0, struct a 3" },
		{ "a forward resolves into the parent", { "struct s", "fwd s, ptr 1" }, "ptr 1" },
		{ "but not if the parent has two",
		  { "struct s, struct s 0", "fwd s, ptr 1" },
		  "fwd s, ptr 3" },
		{ "nor if the child has its own as well",
		  { "struct s", "struct s, struct s 0, fwd s" },
		  "struct s 0, fwd s" },
		{ "the parent's duplicates count as one",
		  { "struct s, struct s, ptr 2", "fwd s, ptr 1, typedef t 2" },
		  "typedef t 3" },
		{ "a definition that the parent only declares is not spread",
		  { "fwd s, ptr 1, struct a 2", "struct s, ptr 1, struct a 2, typedef t 3" },
		  "struct s, ptr 4, typedef t 3" },
		{ "an identical struct is preferred to a compatible one",
		  { "fwd s, struct a 1, struct s, struct a 3", "struct s, struct a 1, ptr 2" },
		  "ptr 4" },
		{ "types that the parent makes equal are merged",
		  { "fwd s, struct a 1",
		    "struct s, struct s 0, struct a 1, struct a 2, ptr 3, ptr 4" },
		  "struct s, struct s 0, ptr 2" },
		{ "a nameless struct with an open forward is itself, not a compatible one",
		  { "struct s, struct s 0, fwd s, struct 1, struct 3, ptr 5",
		    "struct s, struct s 0, fwd s, struct 3, ptr 4" },
		  "" },
		{ "a function with another prototype stays",
		  { "proto, func f 1, func g 1, func g",
		    "proto, proto 1, func f 2, func g 1, func h 1" },
		  "proto 1, func f 5, func h 1" },
		{ "root marks make no difference", { "int' i", "int i, ptr 1" }, "ptr 1" },
		{ "functions and tags are shared, but no variable or signature",
		  { "proto, func f 1, tag t 2, var v 1, sig",
		    "proto, func f 1, tag t 2, var v 1, sig" },
		  "var v 1, sig" },
	};

	(void)state;
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++)
		check_row(&rows[i], subtract);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(merges_units),
		cmocka_unit_test(minimises),
		cmocka_unit_test(subtracts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
