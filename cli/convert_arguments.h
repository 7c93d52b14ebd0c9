/* The arguments of the convert command. */
#pragma once

#include "converter/converter.h"

struct d2c_convert_arguments {
	struct d2c_convert_options options;
	bool quiet, verbose, json, help, version;
	/* As a step of a build: no summary unless asked, and a file without DWARF is no failure. */
	bool in_build;
	char **paths;
	size_t path_count;
};

/*
 * Adds the words after argv[0] to `arguments`, whose texts then borrow from them. Gives false
 * after reporting a usage error.
 */
bool d2c_parse_convert_arguments(int argc, char **argv, struct d2c_convert_arguments *arguments);

/* Sets an option that other commands share, such as "reader". Reports a usage error too. */
bool d2c_parse_scan_option(const char *command, const char *name, const char *value,
			   struct d2c_scan_options *scan);
