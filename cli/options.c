#include "cli/options.h"

#include "support/texts.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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
	bool is_long = optind > before && d2c_after_prefix(argv[optind - 1], "--");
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
	int found = d2c_find_choice(choices, '|', value, strlen(value));

	if (found >= 0) {
		*position = (unsigned)found;
		return true;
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
