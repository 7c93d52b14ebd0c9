#include "cli/cli.h"

#include "cli/heap.h"
#include "inspect/text.h"

#include <ctype.h>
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

int d2c_next_option(const char *command, int argc, char **argv, const char *letters,
		    const struct option *long_options)
{
	int before = optind;
	char quiet_letters[128];

	snprintf(quiet_letters, sizeof(quiet_letters), ":%s", letters);
	int option = getopt_long(argc, argv, quiet_letters, long_options, NULL);

	if (option != '?' && option != ':')
		return option;

	/* In the middle of a group of letters, optind has not passed the word at fault. */
	const char letter[] = { '-', (char)optopt, '\0' };
	bool is_long = optind > before && strncmp(argv[optind - 1], "--", 2) == 0;
	const char *word = is_long ? argv[optind - 1] : letter;
	int length = (int)strcspn(word, "=");

	if (option == ':')
		d2c_usage_error(command, "option '%s' needs a value", word);
	else if (is_long && optopt)
		d2c_usage_error(command, "option '%.*s' takes no value", length, word);
	else
		d2c_usage_error(command, "unknown option '%.*s'", length, word);
	return D2C_BAD_OPTION;
}

bool d2c_parse_choice(const char *command, const char *option, const char *value,
		      const char *choices, unsigned *position)
{
	unsigned index = 0;

	for (const char *at = choices; *at; index++) {
		size_t length = strcspn(at, "|");

		if (length == strlen(value) && memcmp(at, value, length) == 0) {
			*position = index;
			return true;
		}
		at += length + (at[length] != '\0');
	}
	d2c_usage_error(command, "%s takes %s, not '%s'", option, choices, value);
	return false;
}

bool d2c_parse_number(const char *command, const char *option, const char *value, unsigned lowest,
		      unsigned highest, unsigned *number)
{
	char *end;
	unsigned long long parsed = strtoull(value, &end, 10);

	if (isdigit((unsigned char)*value) && !*end && parsed >= lowest && parsed <= highest) {
		*number = (unsigned)parsed;
		return true;
	}
	d2c_usage_error(command, "%s takes a number from %u to %u, not '%s'", option, lowest,
			highest, value);
	return false;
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
