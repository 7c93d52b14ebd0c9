/*
 * threads COUNT [churn|leave]: each thread labels itself, and the program says "ready". Then it
 * echoes its input. With "churn" the labels keep changing, and threads come and go; with "leave"
 * the main thread exits.
 */
#define _GNU_SOURCE
#include <customlabels.h>

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_barrier_t labelled;
static const char *mode;

/* Moves the library's data away from the thread pointer, by an odd alignment. */
static __thread volatile char padding[100] __attribute__((aligned(128))) = { 1 };

static void set(const char *key, const char *value)
{
	assert(custom_labels_set(custom_labels_text(key), custom_labels_text(value)) == 0);
}

static void *pass_by(void *unused)
{
	set("visitor", "yes");
	return unused;
}

static void churn(void)
{
	for (unsigned i = 0;; i++) {
		pthread_t visitor;

		set("phase", i % 2 ? "odd" : "even, and longer");
		set("extra", "1");
		custom_labels_delete(custom_labels_text("extra"));
		pthread_create(&visitor, NULL, pass_by, NULL);
		pthread_join(visitor, NULL);
	}
}

static void *work(void *number)
{
	char name[16];

	snprintf(name, sizeof(name), "worker-%ld", (long)number);
	pthread_setname_np(pthread_self(), name);
	set("dropped", "soon");
	set("name", "to be replaced");
	for (long i = 0; i < (long)number % 7; i++)
		set((char[]){ (char)('a' + i), '\0' }, name);
	set("name", name);
	custom_labels_delete(custom_labels_text("dropped"));
	pthread_barrier_wait(&labelled);
	if (strcmp(mode, "churn") == 0)
		churn();
	for (;;)
		pause();
}

static void *echo(void *unused)
{
	puts("ready");
	for (int c; (c = getchar()) != EOF;)
		putchar(c);
	exit(0);
	return unused;
}

static void use_interface(void)
{
	custom_labels_string_t absent = { 0, NULL }, key = custom_labels_text("role");

	set("cleared", "soon");
	custom_labels_clear();
	assert(!custom_labels_get(custom_labels_text("cleared")) && !custom_labels_get(absent));
	assert(custom_labels_set(absent, key) == EINVAL &&
	       custom_labels_set(key, absent) == EINVAL);
	custom_labels_delete(key);
	set("role", "main");
	/* The arguments may be the very label that is replaced. */
	assert(custom_labels_set(custom_labels_get(key)->key, custom_labels_get(key)->value) == 0);
	assert(memcmp(custom_labels_get(key)->value.buf, "main", 4) == 0);
}

int main(int argc, char **argv)
{
	long count = atol(argv[1]);
	pthread_t thread;

	mode = argc > 2 ? argv[2] : "";
	setvbuf(stdout, NULL, _IOLBF, 0);
	assert(padding[0] == 1);
	use_interface();
	pthread_create(&thread, NULL, pass_by, NULL);
	pthread_join(thread, NULL);
	pthread_barrier_init(&labelled, NULL, (unsigned)count + 1);
	for (long i = 0; i < count; i++)
		pthread_create(&thread, NULL, work, (void *)i);
	pthread_barrier_wait(&labelled);
	if (strcmp(mode, "leave") != 0)
		echo(NULL);
	pthread_create(&thread, NULL, echo, NULL);
	pthread_exit(NULL);
}
