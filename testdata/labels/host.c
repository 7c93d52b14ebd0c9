/*
 * host DAMAGE [LIBRARY]: publishes the labels of independent.c, prints where they lie from the
 * thread pointer, and echoes its input. With LIBRARY, that is loaded late.
 */
#include <dlfcn.h>
#include <stdio.h>

void *publish(const char *damage) __attribute__((weak));

static __thread volatile char padding[3] __attribute__((aligned(64))) = { 1 };

int main(int argc, char **argv)
{
	void *(*function)(const char *) = publish;

	if (argc > 2)
		*(void **)&function = dlsym(dlopen(argv[2], RTLD_NOW), "publish");
	setvbuf(stdout, NULL, _IOLBF, 0);
	printf("%td\n", (char *)function(argv[1]) - (char *)__builtin_thread_pointer());
	for (int c; (c = getchar()) != EOF;)
		putchar(c);
	return padding[1];
}
