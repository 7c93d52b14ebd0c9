#include "fuzz.h"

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
	run_command(&d2c_dump_command, format, option, value, path, NULL);
	run_command(&d2c_verify_command, "--reader=native", format, option, value, path, NULL);
	/* These all load it in the same way, so it need not be refused five times. */
	if (run_command(&d2c_show_command, format, option, value, path, NULL) == 0) {
		run_command(&d2c_show_command, "--svg", format, option, value, path, NULL);
		run_command(&d2c_dump_command, "-fjson", format, option, value, path, NULL);
		run_command(&d2c_dump_command, "-fc", format, option, value, path, NULL);
		run_command(&d2c_diff_command, format, option, value, separator ? value : path,
			    path, NULL);
	}
	if (separator)
		run_command(&d2c_convert_command, "-j1", format, option, value, path, NULL);
}
