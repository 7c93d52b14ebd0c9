#include "greet.h"

int greetings_sent;

/* Its symbol goes in the strip, which moves every later one. */
__attribute__((noinline)) static long loudness(unsigned char volume)
{
	return volume + greetings_sent;
}

int greet(const struct greeting *greeting, long times)
{
	return greetings_sent += (int)(times * loudness(greeting->volume));
}
