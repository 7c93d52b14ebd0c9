#include "library.h"

const char *last_complaint;

void complain(const char *format, ...)
{
	last_complaint = format;
}

struct book *next_book(const struct book *book)
{
	return chain_length(book) > 1 ? book->next : 0;
}
