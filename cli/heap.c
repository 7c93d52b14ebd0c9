#include "cli/heap.h"

#include "support/array.h"
#include "support/bytes.h"
#include "support/threads.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __GLIBC__

enum {
	HUGE_PAGE = 2 << 20,
	IN_SMALL_PAGES = 256 << 10,
	/* More than a young heap has left. A write past the small pages would spoil a huge one. */
	GROWTH = IN_SMALL_PAGES / 4 * 3,
	/* Address space, not memory: a page counts once it is touched. */
	RESERVED = 256 << 20,
	/* The highest threshold that glibc accepts. */
	LARGEST_FROM_HEAP = (4 << 20) * sizeof(long),
	CPUS_PER_ARENA = 4,
	LEAST_WARMED = 4 * HUGE_PAGE,
	MOST_WARMED = 32 * HUGE_PAGE,
};

static bool has_huge_pages;

static bool is_limited(int resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

/* Grows the heap once, and asks for huge pages past its start, which is all a tiny run needs. */
static void reserve_huge_pages(void)
{
	char *start = sbrk(0);
	size_t to_huge =
		d2c_align_up((uintptr_t)start + IN_SMALL_PAGES, HUGE_PAGE) - (uintptr_t)start;

	/* The heap starts anywhere, and small pages cost several times as much. */
	sbrk((intptr_t)(to_huge - IN_SMALL_PAGES));
	mallopt(M_TOP_PAD, RESERVED);
	void *volatile growth = malloc(GROWTH);
	char *end = sbrk(0);

	free(growth);
	start += to_huge;
	has_huge_pages = start < end && madvise(start, (size_t)(end - start), MADV_HUGEPAGE) == 0;
}

void d2c_tune_heap(void)
{
	mallopt(M_MMAP_THRESHOLD, LARGEST_FROM_HEAP);
	mallopt(M_TRIM_THRESHOLD, 2 * RESERVED);
	/* Memory that one thread frees is of use to another only if they share an arena. */
	mallopt(M_ARENA_MAX, (int)(d2c_cpu_count() + CPUS_PER_ARENA - 1) / CPUS_PER_ARENA);
	if (!is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA))
		reserve_huge_pages();
	mallopt(M_TOP_PAD, HUGE_PAGE);
}

static bool touch_page(void *block, unsigned worker, size_t page, struct d2c_error *err)
{
	(void)worker, (void)err;
	((volatile char *)block)[page * HUGE_PAGE] = 0;
	return true;
}

void d2c_warm_heap(size_t bytes, unsigned threads)
{
	size_t pages = D2C_MIN(bytes, (size_t)MOST_WARMED) / HUGE_PAGE;
	struct d2c_error err;
	void *block;

	if (!has_huge_pages || threads < 2 || bytes < LEAST_WARMED)
		return;
	block = malloc(pages * HUGE_PAGE);
	if (block)
		d2c_run_jobs(threads, pages, touch_page, block, &err);
	free(block);
}

#else

void d2c_tune_heap(void)
{
}

void d2c_warm_heap(size_t bytes, unsigned threads)
{
	(void)bytes, (void)threads;
}

#endif
