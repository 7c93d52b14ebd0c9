/* dwarf2ctf: runs the command that the first argument names, or else convert. */
#include "cli/commands/commands.h"
#include "support/os.h"

#include <string.h>

static const struct d2c_command *const commands[] = {
	&d2c_convert_command, &d2c_merge_command,
	&d2c_dump_command,    &d2c_show_command,
	&d2c_diff_command,    &d2c_verify_command,
	&d2c_symmeta_command, &d2c_fdpic_command,
	&d2c_labels_command,  NULL,
};

int main(int argc, char **argv)
{
	struct d2c_call call = { &d2c_convert_command, argc, argv, .commands = commands };

	d2c_os_note_invocation(argv[0]);
	for (size_t i = 0; argc > 1 && commands[i]; i++)
		if (strcmp(argv[1], commands[i]->name) == 0)
			call = (struct d2c_call){ commands[i], argc - 1, argv + 1,
						  .commands = commands };
	/* The help of convert is that of the program. */
	if (call.command != &d2c_convert_command)
		call.name = call.command->name;
	return d2c_main(call);
}
