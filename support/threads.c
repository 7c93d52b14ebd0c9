#include "support/threads.h"

#include "support/array.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
	SPINS_BEFORE_SLEEP = 2000,
};

struct queue {
	d2c_job *job;
	void *context;
	atomic_size_t next;
	atomic_size_t end; /* lowered to the index of a job that fails */
	pthread_mutex_t failure_lock;
	struct d2c_error *err;
};

struct worker {
	struct queue *queue;
	unsigned number;
	pthread_t thread;
};

static void *work(void *argument)
{
	const struct worker *worker = argument;
	struct queue *queue = worker->queue;
	struct d2c_error err;
	size_t index;

	while ((index = atomic_fetch_add(&queue->next, 1)) < atomic_load(&queue->end)) {
		if (queue->job(queue->context, worker->number, index, &err))
			continue;
		pthread_mutex_lock(&queue->failure_lock);
		if (index < atomic_load(&queue->end)) {
			atomic_store(&queue->end, index);
			*queue->err = err;
		}
		pthread_mutex_unlock(&queue->failure_lock);
	}
	return NULL;
}

bool d2c_run_jobs(unsigned threads, size_t count, d2c_job *job, void *context,
		  struct d2c_error *err)
{
	struct queue queue = { job, context, 0, count, PTHREAD_MUTEX_INITIALIZER, err };
	size_t wanted = D2C_MIN(threads, count);
	struct worker caller = { .queue = &queue };
	struct worker *others = wanted > 1 ? calloc(wanted - 1, sizeof(*others)) : NULL;
	unsigned started = 0;

	/* A thread that cannot start only makes the work slower. */
	for (; others && started + 1 < wanted; started++) {
		others[started] = (struct worker){ .queue = &queue, .number = started + 1 };
		if (!d2c_os_start_thread(&others[started].thread, work, &others[started]))
			break;
	}
	work(&caller);
	while (started > 0)
		pthread_join(others[--started].thread, NULL);
	free(others);
	return atomic_load(&queue.end) == count;
}

void d2c_task_finish(struct d2c_task *task)
{
	pthread_mutex_lock(&task->lock);
	if (task->run)
		task->run(task->context);
	task->run = NULL;
	pthread_mutex_unlock(&task->lock);
}

static void *work_ahead(void *task)
{
	d2c_task_finish(task);
	return NULL;
}

void d2c_task_start(struct d2c_task *task, void (*run)(void *context), void *context,
		    bool in_background)
{
	*task = (struct d2c_task){ run, context, .lock = PTHREAD_MUTEX_INITIALIZER };
	task->has_thread = in_background && d2c_os_start_thread(&task->thread, work_ahead, task);
}

void d2c_task_end(struct d2c_task *task)
{
	if (task->has_thread)
		pthread_join(task->thread, NULL);
	task->has_thread = false;
}

void d2c_lock_briefly(pthread_mutex_t *mutex)
{
	for (int spin = 0; spin < SPINS_BEFORE_SLEEP; spin++) {
		if (pthread_mutex_trylock(mutex) == 0)
			return;
#if defined(__x86_64__) || defined(__i386__)
		__builtin_ia32_pause();
#endif
	}
	pthread_mutex_lock(mutex);
}
