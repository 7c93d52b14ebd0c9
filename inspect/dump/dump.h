/* A file's records, one by one. Write errors stay in the stream. */
#pragma once

#include "inspect/dump/dumper.h"

/* Whole containers are dumped as they lie, even where their records make no sense together. */
bool d2c_dump(const char *path, const struct d2c_dump_options *options, FILE *out,
	      struct d2c_error *err);
