/* Uses the types of kinds.h, and adds some of its own. */
#include "kinds.h"

struct later {
	struct everything *owner;
	enum wide state;
	row_t *names[3][2];
	int (*variadic)(const char *, ...);
} module_state;

float module_rate(struct later *later, short depth)
{
	return later->owner->single * depth;
}
