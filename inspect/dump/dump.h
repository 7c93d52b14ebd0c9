/* A file's records, one by one. Write errors stay in the stream. */
#pragma once

#include "converter/load.h"

#include <stdio.h>

enum d2c_dump_format {
	/* BTF as bpftool prints it, DWARF's types in the same style, CTF as ctfdump prints it. */
	D2C_DUMP_RAW,
	D2C_DUMP_JSON,
	D2C_DUMP_C,
};

struct d2c_dump_options {
	struct d2c_load_options load;
	enum d2c_dump_format format;
	bool pretty, on_terminal;
	/* As for d2c_select(). Without any, all records are dumped; of a child, its own. */
	char *const *patterns;
	size_t pattern_count;
};

/* Whole containers are dumped as they lie, even where their records make no sense together. */
bool d2c_dump(const char *path, const struct d2c_dump_options *options, FILE *out,
	      struct d2c_error *err);
