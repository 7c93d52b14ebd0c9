/* Compiled as Thumb code. */
static void namesake(char *text, unsigned length)
{
	text[length] = '\0';
}

void *other_namesake(void)
{
	return namesake;
}
