struct state {
	int rank, file, worth;
};

struct state piece_state;
char limit;
static char count;

void lift(void)
{
	count++;
}
