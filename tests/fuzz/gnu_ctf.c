/* Reads GNU CTF as each command does. */
#include "fuzz.h"

const char *const favourite_sections[] = { ".ctf", NULL };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = store_input((struct d2c_bytes){ data, size });

	run_command(&d2c_show_command, "--gnu-ctf", "--gnu-ctf-arrays=reversed", path, NULL);
	examine_container((struct d2c_bytes){ data, size }, "--gnu-ctf");
	return 0;
}
