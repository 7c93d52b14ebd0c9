/* Reads CTF as each command does. */
#include "fuzz.h"

const char *const favourite_sections[] = { ".SUNW_ctf", NULL };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	examine_container((struct d2c_bytes){ data, size }, "--ctf");
	return 0;
}
