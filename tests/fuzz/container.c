#include "fuzz.h"

#include "cli/commands/commands.h"

#define SEPARATOR "==child=="

void examine_container(struct d2c_bytes bytes, const char *format)
{
	const uint8_t *separator = memmem(bytes.data, bytes.size, SEPARATOR, strlen(SEPARATOR));
	/* An option that changes nothing stands in for --parent. */
	const char *option = format, *value = format, *path;

	if (separator) {
		size_t parent_size = (size_t)(separator - bytes.data);

		option = "--parent";
		value = store_parent((struct d2c_bytes){ bytes.data, parent_size });
		bytes.data += parent_size + strlen(SEPARATOR);
		bytes.size -= parent_size + strlen(SEPARATOR);
	}
	path = store_input(bytes);
	run_command(d2c_command_dump, "dump", format, option, value, path, NULL);
	run_command(d2c_command_verify, "verify", "--reader=native", format, option, value, path,
		    NULL);
	/* These all load it in the same way, so it need not be refused five times. */
	if (run_command(d2c_command_show, "show", format, option, value, path, NULL) == 0) {
		run_command(d2c_command_show, "show", "--svg", format, option, value, path, NULL);
		run_command(d2c_command_dump, "dump", "-fjson", format, option, value, path, NULL);
		run_command(d2c_command_dump, "dump", "-fc", format, option, value, path, NULL);
		run_command(d2c_command_diff, "diff", format, option, value,
			    separator ? value : path, path, NULL);
	}
	if (separator)
		run_command(d2c_command_convert, "convert", "-j1", format, option, value, path,
			    NULL);
}
