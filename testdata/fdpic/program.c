/*
 * Calls through its function pointers, to show that they work. Then it writes blocks, each an
 * address, a size and the bytes: a list of addresses, its load map, the heap and each data segment.
 */
#include "loader.h"

struct point {
	int x, y;
} origin = { 3, 4 };

static int subtract(int minuend, int subtrahend)
{
	return minuend - subtrahend + origin.x;
}

int add(int a, int b)
{
	return a + b + origin.y;
}

int (*volatile operations[])(int, int) = { subtract, add };

/* The other file has a function of the same name, with another prototype. */
static long namesake(long count)
{
	return count + 1;
}

void *other_namesake(void);

#ifdef WITH_LIBRARY
long scale(short factor, const long *value);
void never_called(const char *reason);
void *library_helper(void);
extern long library_total;
#endif

static void put(const void *bytes, word size)
{
	word header[] = { (word)bytes, size };

	call(1, (word)header, sizeof(header), 0, 0, 0, WRITE);
	call(1, (word)bytes, size, 0, 0, 0, WRITE);
}

void run(struct heap *heap, char **argv)
{
	word addresses[] = {
		(word)operations[0], (word)operations[1],      (word)&origin.y,
		(word)namesake,	     (word)other_namesake(),   (word)heap->links->got,
#ifdef WITH_LIBRARY
		(word)scale,	     (word)library_helper(),   (word)&library_total,
		(word)heap->r_debug, (word)heap->links[1].got,
#endif
	};
	int ok = operations[0](10, 1) == 12 && operations[1](10, 1) == 15;

#ifdef WITH_LIBRARY
	ok = ok && scale(2, &library_total) == 14;
	if (!ok)
		never_called(argv[0]);
#endif
	put(addresses, sizeof(addresses));
	put(heap->links->map, sizeof(struct load_map));
	put(heap, sizeof(*heap));
	for (struct link_map *link = heap->links; link; link = link->next)
		put((void *)link->map->segments[1].address, link->map->segments[1].size);
	if (ok && argv[2][0] == 'c')
		__builtin_trap();
	call(!ok, 0, 0, 0, 0, 0, EXIT);
}
