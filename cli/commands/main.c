#include "cli/cli.h"
#include "cli/commands/commands.h"
#include "support/array.h"
#include "support/distance.h"

#include <string.h>

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *purpose;
} commands[] = {
	{ "convert", d2c_command_convert, "write CTF and BTF from DWARF (the default)" },
	{ "dump", d2c_command_dump, "print the type records: raw, as JSON or as a C header" },
	{ "show", d2c_command_show, "print layouts with their offsets, holes and cache lines" },
	{ "diff", d2c_command_diff, "print what differs between the types of two files" },
	{ "verify", d2c_command_verify, "check stored CTF and BTF, also against the DWARF" },
	{ "symmeta", d2c_command_symmeta, "edit, check and link symbol meta-information" },
	{ "fdpic", d2c_command_fdpic,
	  "show and check ARM FDPIC files, and resolve their addresses" },
	{ "labels", d2c_command_labels, "check for custom labels, and read those of a process" },
};

void d2c_print_commands(void)
{
	for (size_t i = 0; i < D2C_COUNT_OF(commands); i++)
		printf("  %-9s %s\n", commands[i].name, commands[i].purpose);
}

const char *d2c_command_like(const char *word)
{
	for (size_t i = 0; strlen(word) <= D2C_MAX_COMPARED_LENGTH && i < D2C_COUNT_OF(commands);
	     i++)
		if (d2c_edit_distance(word, commands[i].name) <= 1)
			return commands[i].name;
	return NULL;
}

static int run(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < D2C_COUNT_OF(commands); i++)
		if (strcmp(argv[1], commands[i].name) == 0)
			return commands[i].run(argc - 1, argv + 1);
	return d2c_command_convert(argc, argv);
}

int main(int argc, char **argv)
{
	d2c_cli_start();
	return d2c_cli_finish(run(argc, argv));
}
