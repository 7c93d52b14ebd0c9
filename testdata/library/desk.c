#include "library.h"

struct cursor {
	int line, column;
};

struct book returned[4];
__thread count_t loans;

int lend(struct book *book, date_t due)
{
	struct note {
		struct note *earlier;
		date_t written;
	};
	static struct note last __attribute__((used));

	last.written = book->due = due;
	loans += chain_length(book) + count_books(book->shelf);
	return book->lent;
}

int desk_line(const struct cursor *cursor)
{
	struct note {
		struct note *later, *earlier;
		int line;
	} volatile note = { 0, 0, cursor->line };

	return note.line;
}
