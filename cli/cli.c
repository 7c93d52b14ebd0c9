#include "cli/cli.h"

#include "inspect/text.h"
#include "support/os.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((format(printf, 3, 0))) static void print_line(const char *file, const char *severity,
							     const char *format, va_list arguments)
{
	char text[1024], line[8192];

	vsnprintf(text, sizeof(text), format, arguments);
	snprintf(line, sizeof(line), "%s: %s%s%s%s", d2c_os_program_name(), file ? file : "",
		 file ? ": " : "", severity, text);
	d2c_make_harmless(line);
	fflush(stdout);
	fprintf(stderr, "%s\n", line);
}

int d2c_print_error(const char *file, const struct d2c_error *err)
{
	return d2c_print_failure(file, "%s", err->text);
}

int d2c_print_failure(const char *file, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line(file, "", format, arguments);
	va_end(arguments);
	return D2C_EXIT_FAILED;
}

void d2c_print_warning(const char *file, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line(file, "warning: ", format, arguments);
	va_end(arguments);
}

void d2c_print_note(const char *file, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line(file, "note: ", format, arguments);
	va_end(arguments);
}

int d2c_usage_error(const char *command, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line(NULL, "", format, arguments);
	va_end(arguments);
	fprintf(stderr, "Try '%s%s%s --help'.\n", d2c_os_program_name(), command ? " " : "",
		command ? command : "");
	return D2C_EXIT_USAGE;
}

int d2c_print_version(void)
{
	puts("dwarf2ctf " D2C_VERSION);
	return D2C_EXIT_DONE;
}

bool d2c_is_terminal(FILE *stream)
{
	const char *terminal = getenv("TERM");

	return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool d2c_wants_colour(FILE *stream)
{
	const char *refusal = getenv("NO_COLOR");

	return d2c_is_terminal(stream) && !(refusal && *refusal);
}
