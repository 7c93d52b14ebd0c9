#include "report.h"

void report(const char *function, const char *parameter, unsigned __int128 bits)
{
	(void)function, (void)parameter, (void)bits;
}

void touch(const void *memory)
{
	(void)memory;
}

/* No value comes twice, and each fills all its bytes. */
long fresh(void)
{
	static unsigned long state = 1;

	state = state * 6364136223846793005 + 1442695040888963407;
	return (long)state >> 3;
}
