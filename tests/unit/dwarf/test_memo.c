/* Two users take turns as threads might, so that each order is tried on every run. */
#include "dwarf/intern/memo.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
	USERS = 2,
	/* More than the memo starts with room for. */
	ARRAYS = 3000,
};

static d2c_id meet_array(struct d2c_memo_user *user, uint64_t length)
{
	struct d2c_memo_record *draft = d2c_memo_draft(user, 0);
	d2c_id shape;

	assert_non_null(draft);
	draft->type = (struct d2c_type){ D2C_ARRAY, .ref = D2C_INDEX_SHAPE, .size = length };
	shape = d2c_memo_at(user->memo, d2c_memo_find(user))->shape;
	assert_true(shape && d2c_memo_meet(user, shape));
	return shape;
}

/* The first unit has the arrays from short to long, and the second from long to short. */
static void check_order(unsigned first_to_run)
{
	struct d2c_shape_set sets[USERS] = { 0 };
	struct d2c_memo_user users[USERS] = { 0 };
	struct d2c_shapes shapes;
	struct d2c_names names;
	struct d2c_keys keys;
	struct d2c_memo memo = { 0 };
	d2c_id ids[USERS][ARRAYS];

	d2c_names_init(&names, NULL);
	d2c_shapes_init(&shapes, &names, 8);
	d2c_keys_init(&keys, &shapes, (struct d2c_bytes){ 0 }, (struct d2c_bytes){ 0 });
	assert_true(d2c_memo_init(&memo, &keys));
	for (unsigned turn = 0; turn < USERS; turn++) {
		unsigned unit = (first_to_run + turn) % USERS;

		assert_true(d2c_memo_join(&users[unit], &memo, &sets[unit]));
		users[unit].seen = (uint64_t)unit << 32;
		for (unsigned i = 0; i < ARRAYS; i++) {
			unsigned length = unit ? ARRAYS - 1 - i : i;

			ids[unit][length] = meet_array(&users[unit], length);
		}
		d2c_memo_user_free(&users[unit]);
		d2c_shape_set_free(&sets[unit]);
	}
	d2c_memo_free(&memo);
	assert_memory_equal(ids[0], ids[1], sizeof(ids[0]));
	for (unsigned i = 1; i < ARRAYS; i++)
		assert_true(shapes.first_seen.at[ids[0][i - 1]] < shapes.first_seen.at[ids[0][i]]);
	d2c_shapes_free(&shapes);
	d2c_names_free(&names);
}

static void the_earlier_unit_orders_the_shapes_whichever_runs_first(void **state)
{
	(void)state;
	check_order(0);
	check_order(1);
}

static bool is_kept_after(d2c_key name)
{
	struct d2c_shape_set set = { 0 };
	struct d2c_memo_user user = { 0 };
	struct d2c_memo memo = { 0 };
	struct d2c_memo_record *draft;
	struct d2c_shapes shapes;
	struct d2c_names names;
	struct d2c_keys keys;
	bool is_kept;

	d2c_names_init(&names, NULL);
	d2c_shapes_init(&shapes, &names, 8);
	shapes.is_kept = true;
	d2c_keys_init(&keys, &shapes, (struct d2c_bytes){ (const uint8_t *)"size", 5 },
		      (struct d2c_bytes){ 0 });
	assert_true(d2c_memo_init(&memo, &keys) && d2c_memo_join(&user, &memo, &set));
	draft = d2c_memo_draft(&user, 1);
	assert_non_null(draft);
	draft->type = (struct d2c_type){ D2C_PROTO, .ref = D2C_INDEX_SHAPE, .item_count = 1 };
	draft->items[0] = (struct d2c_item){ name, D2C_INDEX_SHAPE, 0 };
	assert_true(d2c_memo_find(&user));
	is_kept = shapes.is_kept;
	d2c_memo_user_free(&user);
	d2c_shape_set_free(&set);
	d2c_memo_free(&memo);
	d2c_shapes_free(&shapes);
	d2c_names_free(&names);
	return is_kept;
}

static void a_memo_with_an_offset_is_not_kept(void **state)
{
	(void)state;
	assert_true(is_kept_after(0));
	assert_true(is_kept_after(D2C_KEY_SHORT | 'n'));
	assert_false(is_kept_after(1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_earlier_unit_orders_the_shapes_whichever_runs_first),
		cmocka_unit_test(a_memo_with_an_offset_is_not_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
