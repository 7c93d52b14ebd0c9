/* What a dictionary says in its own way. piece.c disagrees about two of the names. */
typedef unsigned int word;

enum colour {
	WHITE,
	BLACK = -3
};

struct clock;

struct board {
	word turn : 3;
	const int score : 9;
	enum colour side : 4;
	_Bool check : 1;
	unsigned long long moves : 40;
	short squares[2][3][4];
	short row[4];
	struct clock *clock;
	union {
		int ticks;
		double seconds;
	};
	int (*note)(const char *, ...);
	char name[];
};

struct state {
	int number;
};

struct board board;
struct state board_state;
double _Complex drift;
static int count;
static int limit;

int play(struct board *on, char from, short to)
{
	return on->score + from + to + count++ + limit++;
}

int undo(struct board *on, int moves)
{
	return on->score - moves;
}
