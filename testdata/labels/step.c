/*
 * Single-steps a child through random calls of libcustomlabels. After every instruction its set,
 * read by the specification's rules, must be the one before the call or, from some point on, the
 * one after it. Prints the number of instructions.
 */
#define _GNU_SOURCE
#include <customlabels.h>

#include <err.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	KEYS = 10,
	CALLS = 40,
	LONGEST = 40
};

struct set {
	char values[KEYS][LONGEST]; /* "" for a key that is not there */
};

struct call {
	enum {
		SET,
		DELETE,
		CLEAR
	} kind;
	int key;
	char value[LONGEST];
};

extern __thread struct {
	custom_labels_label_t *storage;
	size_t count;
} custom_labels_thread_local_data;

/* Of different lengths, so that a key with another's length shows. */
static const char *const keys[KEYS] = { "a",	  "bb",	     "ccc",	 "dddd",      "eeeee",
					"ffffff", "ggggggg", "hhhhhhhh", "iiiiiiiii", "j" };
static struct call calls[CALLS];
static pid_t child;

static void make_calls(void)
{
	ptrace(PTRACE_TRACEME, 0, NULL, NULL);
	mallopt(M_PERTURB, 0x55);
	for (struct call *call = calls; call < calls + CALLS; call++) {
		raise(SIGSTOP);
		if (call->kind == SET)
			custom_labels_set(custom_labels_text(keys[call->key]),
					  custom_labels_text(call->value));
		else if (call->kind == DELETE)
			custom_labels_delete(custom_labels_text(keys[call->key]));
		else
			custom_labels_clear();
	}
	raise(SIGSTOP);
	_exit(0);
}

static void peek(const void *address, void *out, size_t size, size_t room)
{
	struct iovec local = { out, size }, remote = { (void *)address, size };

	if (size > room ||
	    (size && process_vm_readv(child, &local, 1, &remote, 1, 0) != (long)size))
		errx(1, "torn: %zu bytes at %p", size, address);
}

/* The child is a fork, so its thread-local data lies where ours does. */
static struct set read_set(void)
{
	__typeof__(custom_labels_thread_local_data) data;
	custom_labels_label_t labels[KEYS + 1];
	struct set set = { 0 };

	peek(&custom_labels_thread_local_data, &data, sizeof(data), sizeof(data));
	peek(data.storage, labels, data.count * sizeof(*labels), sizeof(labels));
	for (size_t i = 0; i < data.count; i++) {
		char key[LONGEST] = "";
		int k = 0;

		if (!labels[i].key.buf)
			continue;
		peek(labels[i].key.buf, key, labels[i].key.len, LONGEST - 1);
		while (k < KEYS && (strlen(key) != labels[i].key.len || strcmp(key, keys[k]) != 0))
			k++;
		if (k == KEYS)
			errx(1, "torn: the key '%s'", key);
		if (!set.values[k][0])
			peek(labels[i].value.buf, set.values[k], labels[i].value.len, LONGEST - 1);
	}
	return set;
}

/* False when the call is over. */
static int step(void)
{
	int status;

	if (ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) != 0 || waitpid(child, &status, 0) < 0 ||
	    !WIFSTOPPED(status))
		err(1, "cannot step");
	return WSTOPSIG(status) == SIGTRAP;
}

int main(void)
{
	struct set expected = { 0 };
	long steps = 0;

	srand(7);
	for (int i = 0; i < CALLS; i++) {
		calls[i].kind = i == 34 ? CLEAR : i > KEYS && rand() % 3 == 0 ? DELETE : SET;
		calls[i].key = i < KEYS ? i : rand() % KEYS;
		snprintf(calls[i].value, LONGEST, "%0*d", rand() % 30, i);
	}
	/* Stepping through the atomic instructions of pthread_once would never end on aarch64. */
	custom_labels_set(custom_labels_text(""), custom_labels_text(""));
	custom_labels_clear();
	child = fork();
	if (!child)
		make_calls();
	waitpid(child, NULL, 0);
	ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_EXITKILL);
	for (struct call *call = calls; call < calls + CALLS; call++) {
		struct set before = expected;

		memset(call->kind == CLEAR ? expected.values[0] : expected.values[call->key], 0,
		       call->kind == CLEAR ? sizeof(expected) : LONGEST);
		if (call->kind == SET)
			strcpy(expected.values[call->key], call->value);
		for (; step(); steps++) {
			struct set now = read_set();

			if (memcmp(&now, &expected, sizeof(now)) == 0)
				before = expected;
			else if (memcmp(&now, &before, sizeof(now)) != 0)
				errx(1, "torn: call %td, step %ld", call - calls, steps);
		}
		if (memcmp(&before, &expected, sizeof(before)) != 0)
			errx(1, "call %td had no effect", call - calls);
	}
	printf("%ld\n", steps);
}
