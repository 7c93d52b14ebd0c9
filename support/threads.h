/* Running numbered jobs on several threads, and one task beside other work. */
#pragma once

#include "support/error.h"
#include "support/os.h"

#include <pthread.h>
#include <stddef.h>

/* The most that a user may ask for. */
enum {
	D2C_MAX_THREADS = 1024
};

/* `worker` is below the thread count, and runs one job at a time, in ascending order. */
typedef bool d2c_job(void *context, unsigned worker, size_t index, struct d2c_error *err);

/*
 * Runs jobs 0 to count - 1 on at most `threads` threads, the caller's among them.
 * After a failure no later job starts, and the error is that of the lowest job that failed,
 * so it does not depend on the number of threads.
 */
bool d2c_run_jobs(unsigned threads, size_t count, d2c_job *job, void *context,
		  struct d2c_error *err);

/* Work that is done once: on a thread of its own, or else by the first who needs it done. */
struct d2c_task {
	void (*run)(void *context); /* NULL once it is done */
	void *context;
	pthread_mutex_t lock;
	pthread_t thread;
	bool has_thread;
};

/* The task must not move until it has ended. */
void d2c_task_start(struct d2c_task *task, void (*run)(void *context), void *context,
		    bool in_background);
/* Returns when the work is done. Threads may call this at once. */
void d2c_task_finish(struct d2c_task *task);
/* Waits for the task's thread, if it has one. */
void d2c_task_end(struct d2c_task *task);

/* Locks a mutex that is held for less time than it takes to sleep and wake. */
void d2c_lock_briefly(pthread_mutex_t *mutex);
