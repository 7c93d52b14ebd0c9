#include "cli/cli.h"

#include "cli/heap.h"
#include "inspect/text.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void d2c_cli_start(void)
{
	d2c_tune_heap();
	/* A limit on file sizes is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
}

int d2c_cli_finish(int status)
{
	if (fflush(stdout) != 0)
		d2c_print_failure("standard output", "cannot write: %s", strerror(errno));
	else if (ferror(stdout))
		d2c_print_failure("standard output", "cannot write");
	else
		return status;
	return status ? status : D2C_EXIT_FAILED;
}

static void print_line(const char *file, const char *severity, const char *text)
{
	char line[8192];

	snprintf(line, sizeof(line), "%s: %s%s%s%s", program_invocation_short_name,
		 file ? file : "", file ? ": " : "", severity, text);
	for (char *at = line; *at; at++)
		*at = d2c_harmless(*at);
	fflush(stdout);
	fprintf(stderr, "%s\n", line);
}

__attribute__((format(printf, 3, 0))) static void
print_formatted(const char *file, const char *severity, const char *format, va_list arguments)
{
	char text[1024];

	vsnprintf(text, sizeof(text), format, arguments);
	print_line(file, severity, text);
}

int d2c_print_error(const char *file, const struct d2c_error *err)
{
	print_line(file, "", err->text);
	return D2C_EXIT_FAILED;
}

int d2c_print_failure(const char *file, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_formatted(file, "", format, arguments);
	va_end(arguments);
	return D2C_EXIT_FAILED;
}

void d2c_print_warning(const char *file, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_formatted(file, "warning: ", format, arguments);
	va_end(arguments);
}

void d2c_print_note(const char *file, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_formatted(file, "note: ", format, arguments);
	va_end(arguments);
}

int d2c_usage_error(const char *command, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_formatted(NULL, "", format, arguments);
	va_end(arguments);
	fprintf(stderr, "Try '%s%s%s --help'.\n", program_invocation_short_name, command ? " " : "",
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
