struct greeting {
	const char *text;
	unsigned char volume;
	struct greeting *reply, *echo;
	long sent, received;
};

extern int greetings_sent;
int greet(const struct greeting *greeting, long times);
