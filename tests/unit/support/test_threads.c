#include "support/table.h"
#include "support/threads.h"

#include <stdlib.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
	JOBS = 500,
};

struct tally {
	unsigned runs[JOBS];
	size_t first_failure;
};

static bool count_run(void *context, unsigned worker, size_t index, struct d2c_error *err)
{
	struct tally *tally = context;

	(void)worker;
	tally->runs[index]++;
	return index < tally->first_failure || d2c_fail(err, "job %zu", index);
}

static void each_job_runs_once(void **state)
{
	(void)state;
	for (unsigned threads = 0; threads < 9; threads++) {
		struct tally tally = { .first_failure = JOBS };
		struct d2c_error err;

		assert_true(d2c_run_jobs(threads, JOBS, count_run, &tally, &err));
		for (size_t i = 0; i < JOBS; i++)
			assert_int_equal(tally.runs[i], 1);
	}
}

static void the_lowest_failure_is_reported(void **state)
{
	(void)state;
	for (unsigned threads = 1; threads < 9; threads++) {
		struct tally tally = { .first_failure = 100 };
		struct d2c_error err;

		assert_false(d2c_run_jobs(threads, JOBS, count_run, &tally, &err));
		assert_string_equal(err.text, "job 100");
	}
}

struct counted_task {
	struct d2c_task task;
	unsigned runs;
};

static void count_task_run(void *context)
{
	((struct counted_task *)context)->runs++;
}

static bool finish_task(void *context, unsigned worker, size_t index, struct d2c_error *err)
{
	struct counted_task *counted = context;

	(void)worker;
	d2c_task_finish(&counted->task);
	return counted->runs == 1 || d2c_fail(err, "job %zu saw %u runs", index, counted->runs);
}

static void a_task_is_done_once_for_all_who_wait(void **state)
{
	(void)state;
	for (int in_background = 0; in_background < 2; in_background++) {
		struct counted_task counted = { .runs = 0 };
		struct d2c_error err;

		d2c_task_start(&counted.task, count_task_run, &counted, in_background);
		assert_true(d2c_run_jobs(4, JOBS, finish_task, &counted, &err));
		d2c_task_end(&counted.task);
		assert_int_equal(counted.runs, 1);
	}
}

struct census {
	pthread_mutex_t gate;
	unsigned cpus;
};

static void *count_cpus(void *argument)
{
	struct census *census = argument;

	pthread_mutex_lock(&census->gate);
	census->cpus = d2c_cpu_count();
	pthread_mutex_unlock(&census->gate);
	return NULL;
}

/* Every other thread is free to end before it has been moved. */
static void starting_a_thread_leaves_both_all_their_cpus(void **state)
{
	unsigned cpus = d2c_cpu_count();

	(void)state;
	for (int round = 0; round < 20; round++) {
		struct census census = { .gate = PTHREAD_MUTEX_INITIALIZER };
		bool is_held = round % 2;
		pthread_t thread;

		if (is_held)
			pthread_mutex_lock(&census.gate);
		assert_true(d2c_os_start_thread(&thread, count_cpus, &census));
		if (is_held)
			pthread_mutex_unlock(&census.gate);
		pthread_join(thread, NULL);
		assert_true(!is_held || census.cpus == cpus);
		assert_int_equal(d2c_cpu_count(), cpus);
	}
}

struct squares {
	pthread_mutex_t lock;
	D2C_ARRAY(uint32_t) values; /* by id, from 1 */
	struct d2c_table index;
	d2c_outgrown_list outgrown;
};

static bool has_square(const struct squares *squares, uint32_t root)
{
	struct d2c_probe probe = d2c_table_probe(&squares->index, root / 3);
	uint32_t id;

	while ((id = d2c_probe_next(&probe)))
		if (D2C_PEEK(squares->values.at)[id - 1] == root * root)
			return true;
	return false;
}

static bool add_squares(void *context, unsigned worker, size_t index, struct d2c_error *err)
{
	struct squares *squares = context;
	bool ok = true;

	(void)worker, (void)index, (void)err;
	for (uint32_t root = 0; ok && root < JOBS; root++) {
		if (has_square(squares, root))
			continue;
		pthread_mutex_lock(&squares->lock);
		size_t count = squares->values.count + 1;

		ok = has_square(squares, root) ||
		     (D2C_RESERVE_PEEKED(&squares->values, count, &squares->outgrown) &&
		      d2c_table_reserve_peeked(&squares->index, count, &squares->outgrown) &&
		      D2C_PUSH(&squares->values, root * root) &&
		      d2c_table_add(&squares->index, root / 3, (uint32_t)count));
		pthread_mutex_unlock(&squares->lock);
	}
	return ok;
}

static void a_table_is_peeked_while_it_grows(void **state)
{
	struct squares squares = { .lock = PTHREAD_MUTEX_INITIALIZER };
	struct d2c_error err;

	(void)state;
	assert_true(d2c_run_jobs(8, 8, add_squares, &squares, &err));
	assert_int_equal(squares.values.count, JOBS);
	d2c_outgrown_free(&squares.outgrown);
	d2c_table_free(&squares.index);
	free(squares.values.at);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_job_runs_once),
		cmocka_unit_test(the_lowest_failure_is_reported),
		cmocka_unit_test(a_task_is_done_once_for_all_who_wait),
		cmocka_unit_test(starting_a_thread_leaves_both_all_their_cpus),
		cmocka_unit_test(a_table_is_peeked_while_it_grows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
