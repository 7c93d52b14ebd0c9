#include "kinds.h"

struct everything everything;

long measure(const struct everything *what, int (*scale)[6][7])
{
	return what->half * (*scale)[1][1];
}
