long library_total = 7;

static unsigned char helper(unsigned char byte)
{
	return byte ^ (unsigned char)library_total;
}

void *library_helper(void)
{
	return helper;
}

long scale(short factor, const long *value)
{
	return factor * *value;
}

void never_called(const char *reason)
{
	library_total = scale(2, &library_total) + *reason;
}
