/* The options by which dump, show, diff and verify choose what to read of a file. */
#pragma once

#include "cli/options.h"
#include "converter/load.h"

enum {
	D2C_OPTION_DWARF = D2C_FIRST_LONG_OPTION,
	D2C_OPTION_CTF,
	D2C_OPTION_BTF,
	D2C_OPTION_PARENT,
	D2C_OPTION_DEBUG_FILE,
	D2C_OPTION_DEBUG_DIR,
	D2C_OPTION_ROOT,
	D2C_OPTION_READER,
	D2C_OPTION_POINTER_TAGS,
	D2C_OPTION_LANG,
	D2C_OPTION_LANG_EXCLUDE,
	D2C_OPTION_COLOR,
	/* A command numbers its own from here. */
	D2C_FIRST_OWN_OPTION,
};

/* clang-format off */
#define D2C_SOURCE_OPTIONS \
	{ "dwarf", no_argument, NULL, D2C_OPTION_DWARF }, \
	{ "ctf", no_argument, NULL, D2C_OPTION_CTF }, \
	{ "btf", no_argument, NULL, D2C_OPTION_BTF }, \
	{ "parent", required_argument, NULL, D2C_OPTION_PARENT }, \
	{ "debug-file", required_argument, NULL, D2C_OPTION_DEBUG_FILE }, \
	{ "debug-dir", required_argument, NULL, D2C_OPTION_DEBUG_DIR }, \
	{ "root", required_argument, NULL, D2C_OPTION_ROOT }, \
	{ "reader", required_argument, NULL, D2C_OPTION_READER }, \
	{ "pointer-tags", required_argument, NULL, D2C_OPTION_POINTER_TAGS }, \
	{ "lang", required_argument, NULL, D2C_OPTION_LANG }, \
	{ "lang-exclude", required_argument, NULL, D2C_OPTION_LANG_EXCLUDE }, \
	{ "help", no_argument, NULL, 'h' }
/* clang-format on */

/* Prints a command's own help, then that of these options. Gives D2C_EXIT_DONE. */
int d2c_print_source_help(const char *help);

/* Takes one of the options above, or D2C_BAD_OPTION. False after a usage error is reported. */
bool d2c_set_source_option(const char *command, int option, const char *value,
			   struct d2c_load_options *load);
/* The same for the value of --color. */
bool d2c_parse_colour(const char *command, const char *value, bool *colour);
/* The options for one file: a module in /sys/kernel/btf has the kernel there as its parent. */
struct d2c_load_options d2c_options_for(const char *path, const struct d2c_load_options *load);
