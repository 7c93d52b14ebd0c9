/* dwarf2ctf convert, the default command: writes containers from DWARF. */
#include "cli/commands/commands.h"
#include "cli/conversion.h"
#include "support/distance.h"

#include <string.h>
#include <unistd.h>

static const char usage[] =
	"Usage: dwarf2ctf [convert] [OPTION]... FILE|DIR...\n"
	"       dwarf2ctf COMMAND [OPTION]... FILE...\n"
	"Convert the DWARF of each FILE to CTF (.SUNW_ctf) and BTF (.BTF), and add them\n"
	"to it. In a DIR, take the executables, shared objects and kernel modules that\n"
	"have DWARF.\n";

static const char notes[] = "Commands, each with its own --help:\n";

static int print_help(const struct d2c_call *call)
{
	d2c_print_help(call->command);
	for (const struct d2c_command *const *command = call->commands; *command; command++)
		printf("  %-9s %s\n", (*command)->name, (*command)->purpose);
	puts("\nExit status: 0 if done, 1 if some file failed, 2 for wrong usage.");
	return D2C_EXIT_DONE;
}

/* The command that a first operand which is no file is within so many edits of, or NULL. */
static const char *find_stray_command(const struct d2c_call *call, unsigned edits)
{
	const char *word = call->operands[0];

	if (!word || access(word, F_OK) == 0 || strlen(word) > D2C_MAX_COMPARED_LENGTH)
		return NULL;
	for (const struct d2c_command *const *command = call->commands; *command; command++)
		if (d2c_edit_distance(word, (*command)->name) <= edits)
			return (*command)->name;
	return NULL;
}

/* After a failure, for a line that looks like one of pahole or bpftool. */
static void give_advice(const struct d2c_call *call)
{
	const char *first = call->operands[0], *command = find_stray_command(call, 2);
	const char *last = first ? call->operands[call->operand_count - 1] : "";

	if (first && strcmp(first, "btf") == 0 && last != first &&
	    strcmp(call->operands[1], "dump") == 0)
		d2c_print_note(NULL,
			       "for 'bpftool btf dump', use 'dwarf2ctf dump [--format c] FILE'");
	else if (command)
		d2c_print_note(NULL, "did you mean the command '%s'?", command);
	else if (call->operand_count == 2 && !strpbrk(last, "./") && access(last, F_OK) != 0 &&
		 access(first, F_OK) == 0)
		d2c_print_note(NULL, "to print a type, use 'dwarf2ctf show %s %s'", first, last);
}

static int parse_and_convert(struct d2c_call *call, struct d2c_convert_arguments *arguments)
{
	if (!d2c_read_options(call, arguments))
		return call->status;
	if (arguments->help)
		return print_help(call);
	if (arguments->version)
		return d2c_print_version();
	arguments->paths = call->operands;
	arguments->path_count = (size_t)call->operand_count;

	const char *conflict = d2c_find_argument_conflict(arguments);
	/* `dwarf2ctf dupm FILE` must not go on to change FILE. */
	const char *command = call->operand_count > 1 ? find_stray_command(call, 1) : NULL;
	int status;

	if (command)
		return d2c_usage_error(NULL,
				       "there is no file '%s'; for the command, put '%s' first",
				       arguments->paths[0], command);
	status = conflict ? d2c_usage_error(NULL, "%s", conflict) : d2c_run_conversion(arguments);
	if (status != D2C_EXIT_DONE)
		give_advice(call);
	return status;
}

static int run(struct d2c_call *call)
{
	struct d2c_convert_arguments arguments = { 0 };
	int status = parse_and_convert(call, &arguments);

	d2c_convert_options_free(&arguments.options);
	return status;
}

const struct d2c_command d2c_convert_command = {
	"convert", "write CTF and BTF from DWARF (the default)",
	usage,	   d2c_conversion_groups,
	notes,	   .run = run
};
