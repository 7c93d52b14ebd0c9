/* Converts an object's DWARF to both formats, and reads them back. */
#include "fuzz.h"

#include "converter/load/types.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

const char *const favourite_sections[] = { ".debug_", ".symtab", NULL };

/* The last byte of e_ident is padding, so it is free to choose an option. */
static const char *const options[] = {
	"--ctf-version=auto",  "--ctf-version=3", "--flatten-arrays",
	"--pointer-tags=self", "--inline-sites",
};

static void read_back(const char *path, const struct d2c_format *format)
{
	struct d2c_types *types;
	struct d2c_error err;

	if (!d2c_types_of_file(path, &(struct d2c_load_options){ .format = format }, &types,
			       &err)) {
		fprintf(stderr, "cannot read what was written: %s\n", err.text);
		abort();
	}
	d2c_types_free(types);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path;

	if (size < EI_NIDENT || memcmp(data, ELFMAG, SELFMAG) != 0)
		return -1;
	path = store_input((struct d2c_bytes){ data, size });
	if (run_command(&d2c_convert_command, "-j1", "-v", "--replace-btf",
			options[data[EI_NIDENT - 1] % D2C_COUNT_OF(options)], path, NULL) == 0) {
		read_back(path, &d2c_btf_format);
		read_back(path, &d2c_ctf_format);
	}
	return 0;
}
