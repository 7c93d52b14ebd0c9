/* Prints a line, then copies its input to its output until that ends. */
#include <stdio.h>

struct packet;
extern struct packet last_packet;
int packet_length(const struct packet *packet);

int main(void)
{
	printf("length %d\n", packet_length(&last_packet));
	fflush(stdout);
	for (int byte; (byte = getchar()) != EOF;)
		putchar(byte);
	return 0;
}
