/* Needs no headers, so it compiles for any target. Its names and addresses are all relocated. */
struct packet {
	char tag;
	int length;
	short words[3];
};

struct packet last_packet = { 1, 2, { 3 } };
int tentative_count;
unsigned short tentative_port;
static signed char level = 3;

#ifndef __bpf__
__thread int per_thread;
#endif

int packet_length(const struct packet *packet)
{
	return packet->length + level++;
}

short packet_word(struct packet *packet, int index)
{
	for (int i = 0; i < index; i++)
		tentative_count += packet_length(packet + i);
	return packet->words[index];
}

/* The DWARF has no such name, so only its address gives it a type. */
int packet_size(const struct packet *packet) __attribute__((alias("packet_length")));
