/* Properties on seeded random programs. The first argument, if any, is the number of seeds. */
#include "dedup/dedup.h"
#include "dedup/merge.h"
#include "dedup/minimise.h"
#include "dedup/subtract.h"
#include "programs.h"
#include "reference.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define ANY_FEATURES (WITH_FORWARDS | WITH_CLASHES | TANGLED)

/* A graph, and the id that each type of each unit has in it. */
struct result {
	struct d2c_graph graph;
	d2c_id *ids[2 * MAX_UNITS];
};

/* NULL if the property holds, else what is wrong. */
typedef const char *property(struct program *program, unsigned features);

static unsigned long seed_count = 60;

static d2c_id *all_ids(const struct d2c_graph *graph)
{
	d2c_id *ids = calloc(d2c_graph_end(graph), sizeof(*ids));

	if (!ids)
		abort();
	for (d2c_id id = 0; id < d2c_graph_end(graph); id++)
		ids[id] = id;
	return ids;
}

static void result_free(struct result *result)
{
	for (size_t i = 0; i < D2C_COUNT_OF(result->ids); i++)
		free(result->ids[i]);
	d2c_graph_free(&result->graph);
}

/* Units `first` to `end` - 1; past the last they start again. */
static struct result merge_units(struct program *program, size_t first, size_t end)
{
	struct d2c_merge_input inputs[2 * MAX_UNITS];
	struct result result = { 0 };
	struct d2c_error err;

	for (size_t i = first; i < end; i++) {
		const struct d2c_graph *unit = &program->units[i % program->unit_count];

		result.ids[i] = all_ids(unit);
		inputs[i] =
			(struct d2c_merge_input){ unit, { result.ids[i], d2c_graph_end(unit) } };
	}
	d2c_graph_init(&result.graph, &program->names, 8);
	assert_true(d2c_merge(inputs + first, end - first, &result.graph, &err));
	assert_true(d2c_graph_check(&result.graph, &err));
	return result;
}

static struct result merge_all(struct program *program)
{
	return merge_units(program, 0, program->unit_count);
}

static struct result concatenate(struct program *program)
{
	struct result result = { 0 };

	d2c_graph_init(&result.graph, &program->names, 8);
	for (size_t i = 0; i < program->unit_count; i++) {
		d2c_id offset = append_graph(&result.graph, &program->units[i]);

		result.ids[i] = all_ids(&program->units[i]);
		for (d2c_id id = 1; id < d2c_graph_end(&program->units[i]); id++)
			result.ids[i][id] += offset;
	}
	return result;
}

static struct result minimise_all(struct program *program)
{
	struct result result = concatenate(program);
	d2c_id *new_ids = all_ids(&result.graph);
	struct d2c_error err;

	assert_true(d2c_minimise(
		&result.graph, (struct d2c_roots){ new_ids, d2c_graph_end(&result.graph) }, &err));
	for (size_t i = 0; i < program->unit_count; i++)
		for (d2c_id id = 1; id < d2c_graph_end(&program->units[i]); id++)
			result.ids[i][id] = new_ids[result.ids[i][id]];
	free(new_ids);
	return result;
}

static bool all_agree(const struct d2c_graph *from, const struct d2c_graph *to, const d2c_id *ids,
		      enum forward_rule rule)
{
	for (d2c_id id = 0; id < d2c_graph_end(from); id++)
		if (!reference_agree(from, id, to, ids[id], rule))
			return false;
	return true;
}

/* Counts the definitions that a type declares, and gives the first. */
static size_t find_definitions(const struct d2c_graph *graph, d2c_id forward, d2c_id *first)
{
	size_t count = 0;

	*first = forward;
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++)
		if (reference_declares(d2c_graph_type(graph, forward), d2c_graph_type(graph, id)) &&
		    count++ == 0)
			*first = id;
	return count;
}

static const char *judge(struct program *program, struct result result)
{
	const char *fault = reference_duplicates(&result.graph) ? "a type is repeated" : NULL;
	d2c_id definition;

	for (size_t i = 0; i < program->unit_count; i++)
		if (!all_agree(&program->units[i], &result.graph, result.ids[i],
			       FORWARD_MAY_BECOME_DEFINITION))
			fault = "a type has changed";
	for (d2c_id id = 1; id < d2c_graph_end(&result.graph); id++)
		if (find_definitions(&result.graph, id, &definition) == 1)
			fault = "a forward stands beside its only definition";
	result_free(&result);
	return fault;
}

static const char *merging_is_sound_and_minimal(struct program *program, unsigned features)
{
	(void)features;
	return judge(program, merge_all(program));
}

static const char *minimising_is_sound_and_minimal(struct program *program, unsigned features)
{
	(void)features;
	return judge(program, minimise_all(program));
}

static void replace_forwards(struct d2c_graph *graph)
{
	for (d2c_id id = 1; id < d2c_graph_end(graph); id++) {
		d2c_id definition;

		find_definitions(graph, id, &definition);
		graph->types.at[id - 1] = graph->types.at[definition - 1];
	}
}

static const char *equals_the_reference(struct program *program, unsigned features)
{
	struct result whole, merged, minimised;
	size_t expected;
	bool equal;

	if ((features & WITH_FORWARDS) && features != WITH_FORWARDS)
		return NULL;
	whole = concatenate(program);
	merged = merge_all(program);
	minimised = minimise_all(program);
	replace_forwards(&whole.graph);
	expected = reference_count(&whole.graph);
	equal = merged.graph.types.count == expected && minimised.graph.types.count == expected;
	result_free(&whole);
	result_free(&merged);
	result_free(&minimised);
	return equal ? NULL : "the reference has another number of types";
}

/* Between minimal graphs, types that agree id for id have the same edges too. */
static bool same_graph(const struct d2c_graph *a, const struct d2c_graph *b)
{
	d2c_id *ids = all_ids(a);
	bool same = a->types.count == b->types.count && all_agree(a, b, ids, NO_FORWARD_MATCHES);

	free(ids);
	return same;
}

/* As threads might: the shapes get other ids, but are first seen in the same places. */
static void dedup_last_unit_first(struct program *program, struct d2c_graph *graph)
{
	struct d2c_definitions none = { 0 };
	struct d2c_shapes shapes;
	struct d2c_error err;

	d2c_shapes_init(&shapes, &program->names, 8);
	for (uint32_t unit = (uint32_t)program->unit_count; unit-- > 0;)
		assert_true(d2c_add_as_unit(
			&shapes, unit,
			&(struct d2c_merge_input){ .graph = &program->units[unit] }));
	assert_true(d2c_dedup(&shapes, &none, graph, &err));
	d2c_shapes_free(&shapes);
}

static const char *is_deterministic(struct program *program, unsigned features)
{
	struct result once = merge_all(program);
	struct result twice = merge_units(program, 0, 2 * program->unit_count);
	struct d2c_graph reversed;
	const char *fault = NULL;

	(void)features;
	dedup_last_unit_first(program, &reversed);
	if (!same_graph(&once.graph, &reversed))
		fault = "the order of work matters";
	if (!same_graph(&once.graph, &twice.graph))
		fault = "listing the units twice matters";
	result_free(&once);
	result_free(&twice);
	d2c_graph_free(&reversed);
	return fault;
}

/* Stands for a format that cannot say sizes or the names of items. */
static void lower(struct d2c_graph *graph)
{
	for (size_t i = 0; i < graph->types.count; i++)
		graph->types.at[i].size = 0;
	for (size_t i = 0; i < graph->items.count; i++)
		graph->items.at[i].name = 0;
}

static const char *lowering_commutes(struct program *program, unsigned features)
{
	struct result late, early;
	struct d2c_error err;
	size_t count;
	bool equal;

	if (features & WITH_FORWARDS)
		return NULL;
	late = merge_all(program);
	lower(&late.graph);
	assert_true(d2c_minimise(&late.graph, (struct d2c_roots){ 0 }, &err));
	for (size_t i = 0; i < program->unit_count; i++)
		lower(&program->units[i]);
	early = merge_all(program);
	count = early.graph.types.count;
	append_graph(&early.graph, &late.graph);
	equal = late.graph.types.count == count && reference_count(&early.graph) == count;
	result_free(&late);
	result_free(&early);
	return equal ? NULL : "lowering first gives other types";
}

static const char *judge_subtraction(const struct d2c_graph *whole, const struct d2c_graph *parent,
				     bool expect_empty)
{
	d2c_id *ids = all_ids(whole);
	struct d2c_parent_index *index;
	struct d2c_graph child, before;
	const char *fault = NULL;
	struct d2c_error err;

	d2c_graph_init(&before, parent->names, 8);
	append_graph(&before, parent);
	assert_true(d2c_parent_index_new(parent, &index, &err));
	assert_true(d2c_subtract(index, whole, &child,
				 (struct d2c_roots){ ids, d2c_graph_end(whole) }, &err));
	assert_true(d2c_graph_check(&child, &err));
	if (!same_graph(&before, parent))
		fault = "the parent has changed";
	if (reference_duplicates(&child))
		fault = "the child repeats a type";
	if (expect_empty && child.types.count)
		fault = "the child is not empty";
	/* A forward of the child may become a definition of the parent, and the reverse. */
	if (!all_agree(whole, &child, ids, FORWARD_ON_EITHER_SIDE))
		fault = "a type has changed";
	d2c_parent_index_free(index);
	d2c_graph_free(&child);
	d2c_graph_free(&before);
	free(ids);
	return fault;
}

static const char *subtraction_is_sound(struct program *program, unsigned features)
{
	size_t half = program->unit_count / 2;
	struct result parent = merge_units(program, 0, half), untidy = concatenate(program);
	struct result whole = merge_units(program, half, program->unit_count);
	const char *fault = judge_subtraction(&whole.graph, &parent.graph, false);

	if (!fault)
		fault = judge_subtraction(&whole.graph, &whole.graph, true);
	if (!fault)
		fault = judge_subtraction(&whole.graph, &untidy.graph, !(features & WITH_FORWARDS));
	result_free(&parent);
	result_free(&untidy);
	result_free(&whole);
	return fault;
}

static void holds_on_every_seed(void **state)
{
	property *check = *(property **)*state;

	for (unsigned long seed = 1; seed <= seed_count; seed++) {
		for (unsigned features = 0; features <= ANY_FEATURES; features++) {
			struct program program;
			const char *fault;

			program_generate(&program, seed * (ANY_FEATURES + 1) + features, features);
			fault = check(&program, features);
			program_free(&program);
			if (fault)
				fail_msg("seed %lu, features %u: %s", seed, features, fault);
		}
	}
}

#define PROPERTY(check)                                           \
	{                                                         \
		.name = #check, .test_func = holds_on_every_seed, \
		.initial_state = (void *)&(property *)            \
		{                                                 \
			check                                     \
		}                                                 \
	}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		PROPERTY(merging_is_sound_and_minimal),
		PROPERTY(minimising_is_sound_and_minimal),
		PROPERTY(equals_the_reference),
		PROPERTY(is_deterministic),
		PROPERTY(lowering_commutes),
		PROPERTY(subtraction_is_sound),
	};

	if (argc > 1)
		seed_count = strtoul(argv[1], NULL, 10);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
