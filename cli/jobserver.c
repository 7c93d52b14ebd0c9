#include "cli/jobserver.h"

#include "support/array.h"
#include "support/files.h"
#include "support/texts.h"
#include "support/threads.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Static, so that a signal handler can reach them. make wants the same bytes back. */
static int token_pipe = -1;
static char tokens[256];
static atomic_int token_count;

/* Copies a word without the backslashes that keep its blanks. Gives where it ends. */
static const char *take_word(const char *flags, char *word, size_t size)
{
	for (const char *last = word + size - 1; *flags && *flags != ' '; flags++) {
		flags += *flags == '\\' && flags[1];
		if (word < last)
			*word++ = *flags;
	}
	*word = '\0';
	return flags;
}

/* Copies the value of the last jobserver option. Variables follow "--", and may hold anything. */
static bool find_address(const char *flags, char *address, size_t size)
{
	static const char *const options[] = { "--jobserver-auth=", "--jobserver-fds=" };
	bool found = false;

	while (*(flags += strspn(flags, " "))) {
		char word[PATH_MAX];

		flags = take_word(flags, word, sizeof(word));
		if (strcmp(word, "--") == 0)
			break;
		for (size_t i = 0; i < D2C_COUNT_OF(options); i++) {
			const char *value = d2c_after_prefix(word, options[i]);

			if (!value)
				continue;
			snprintf(address, size, "%s", value);
			found = true;
		}
	}
	return found;
}

/*
 * make names its descriptors even to a recipe that does not inherit them, where the numbers may
 * mean other files. The path opens the pipe anew, since O_NONBLOCK would change it for everyone.
 */
static bool find_inherited_pipe(const char *address, char *path, size_t size)
{
	char *end;
	long reader = strtol(address, &end, 10);
	long writer = *end == ',' ? strtol(end + 1, &end, 10) : -1;
	struct stat in, out;

	if (*end || reader < 0 || reader > INT_MAX || writer < 0 || writer > INT_MAX ||
	    fstat((int)reader, &in) != 0 || fstat((int)writer, &out) != 0)
		return false;
	snprintf(path, size, "/proc/self/fd/%ld", reader);
	return d2c_same_inode(&in, &out);
}

static int open_token_pipe(void)
{
	const char *flags = getenv("MAKEFLAGS");
	char address[PATH_MAX], inherited[64];
	const char *path = inherited;
	struct stat status;

	if (!flags || !find_address(flags, address, sizeof(address)))
		return -1;
	if (d2c_after_prefix(address, "fifo:"))
		path = address + strlen("fifo:");
	else if (!find_inherited_pipe(address, inherited, sizeof(inherited)))
		return -1;
	if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
		return -1;
	return open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

void d2c_jobserver_return(void)
{
	int count = atomic_exchange(&token_count, 0);

	/* The pipe held these bytes before, so it has room for them. */
	if (count)
		(void)!write(token_pipe, tokens, (size_t)count);
}

static void return_and_die(int signal_number)
{
	d2c_jobserver_return();
	raise(signal_number);
}

static void return_on_signals(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM };
	struct sigaction action = { .sa_handler = return_and_die, .sa_flags = SA_RESETHAND }, old;

	for (size_t i = 0; i < D2C_COUNT_OF(signals); i++)
		if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
			sigaction(signals[i], &action, NULL);
}

unsigned d2c_jobserver_take(unsigned threads)
{
	ssize_t count;

	if (!threads)
		threads = d2c_cpu_count();
	if (threads == 1)
		return 1;
	token_pipe = open_token_pipe();
	if (token_pipe < 0)
		return threads;
	return_on_signals();
	count = read(token_pipe, tokens, D2C_MIN(threads - 1, sizeof(tokens)));
	if (count <= 0)
		return 1;
	atomic_store(&token_count, (int)count);
	return 1 + (unsigned)count;
}
