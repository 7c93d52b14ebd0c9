#include "library.h"

struct shelf {
	struct book *first;
	count_t room;
};

struct cursor {
	struct cursor *outer;
	struct shelf *shelf;
};

struct shelf main_shelf = { 0, 100 };
static struct cursor place __attribute__((used));

count_t count_books(const struct shelf *shelf)
{
	if (!shelf->room)
		complain("no room on %p", (const void *)shelf);
	return chain_length(shelf->first);
}

struct cursor *shelf_cursor(void)
{
	return &place;
}
