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
bool d2c_parse_convert_arguments(const char *command, int argc, char **argv,
				 struct d2c_convert_arguments *arguments);

/* The values of the options that other commands share. These report a usage error too. */
bool d2c_parse_reader(const char *command, const char *value, struct d2c_scan_options *scan);
bool d2c_parse_pointer_tags(const char *command, const char *value, struct d2c_scan_options *scan);
bool d2c_parse_languages(const char *command, const char *option, const char *list,
			 struct d2c_languages *set);
