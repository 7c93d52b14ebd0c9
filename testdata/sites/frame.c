/* An argument that counts from the frame base. */
void touch(void *memory);

static inline void clear(char *buffer)
{
	touch(0);
	touch(buffer);
}

void host(void)
{
	char buffer[64];

	touch(0);
	clear(buffer + 8);
	touch(0);
}
