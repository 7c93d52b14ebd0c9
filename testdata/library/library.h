/* Three units that share types, hide one, and disagree about another. */
#include <stdarg.h>

typedef unsigned int count_t;
typedef struct {
	short year;
	char month, day;
} date_t;

enum condition { CONDITION_LOST = -1, CONDITION_WORN, CONDITION_NEW = 200 };

struct shelf;
struct cursor; /* each unit that defines it has its own */

struct book {
	struct book *next;
	struct shelf *shelf;
	const char *title;
	date_t due;
	enum condition condition;
	unsigned int lent : 1, renewals : 5;
	union {
		char isbn[2][7];
		long number;
	};
	int (*compare)(const struct book *, const struct book *);
};

static inline count_t chain_length(const struct book *book)
{
	count_t length = 0;

	for (; book; book = book->next)
		length++;
	return length;
}

void complain(const char *format, ...) __attribute__((cold));
count_t count_books(const struct shelf *shelf);
int lend(struct book *book, date_t due);
