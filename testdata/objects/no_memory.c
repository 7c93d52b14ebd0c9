/*
 * A preloaded library that fails the Nth allocation, where N is $FAILING_ALLOCATION.
 * At exit it writes the number of allocations to the file $ALLOCATION_COUNT, if that is set.
 *
 * It passes the other calls on to the next allocator, so a sanitizer still sees every block.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define NEXT(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static atomic_long count;
static long failing;
static bool has_started; /* the loader and the sanitizers allocate before that */

__attribute__((constructor)) static void start(void)
{
	failing = atol(getenv("FAILING_ALLOCATION"));
	has_started = true;
}

__attribute__((destructor)) static void finish(void)
{
	const char *path = getenv("ALLOCATION_COUNT");
	FILE *file;

	has_started = false;
	if (path && (file = fopen(path, "w"))) {
		fprintf(file, "%ld\n", (long)count);
		fclose(file);
	}
}

static bool fails(void)
{
	if (!has_started || ++count != failing)
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : NEXT(malloc)(size);
}

void *calloc(size_t number, size_t size)
{
	return fails() ? NULL : NEXT(calloc)(number, size);
}

void *realloc(void *block, size_t size)
{
	return fails() ? NULL : NEXT(realloc)(block, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return fails() ? NULL : NEXT(aligned_alloc)(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
	return fails() ? ENOMEM : NEXT(posix_memalign)(block, alignment, size);
}
