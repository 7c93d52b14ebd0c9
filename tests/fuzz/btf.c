/* Reads BTF as each command does. */
#include "fuzz.h"

const char *const favourite_sections[] = { ".BTF", NULL };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	examine_container((struct d2c_bytes){ data, size }, "--btf");
	return 0;
}
