/* dwarf2ctf-pahole: the convert command, under the arguments that Linux's build gives pahole. */
#include "cli/cli.h"
#include "cli/conversion.h"
#include "cli/pahole_flags.h"

#include <stdlib.h>
#include <string.h>

#define FLAGS_VARIABLE "DWARF2CTF_FLAGS"

/* The words of a text, as main() would get them. A zeroed one is empty. */
struct words {
	char *text;
	D2C_ARRAY(char *) list;
};

static bool split(const char *text, char *program, struct words *words)
{
	char *rest, *word;

	words->text = strdup(text);
	if (!words->text || !D2C_PUSH(&words->list, program))
		return false;
	for (rest = words->text; (word = strtok_r(rest, " \t\n", &rest));)
		if (!D2C_PUSH(&words->list, word))
			return false;
	return D2C_PUSH(&words->list, NULL);
}

/* The environment's options win, except that its --parent is for CTF: kbuild names BTF's base. */
static bool add_native_options(const struct words *words, struct d2c_convert_arguments *arguments)
{
	struct d2c_convert_arguments both = *arguments;

	if (!d2c_parse_convert_arguments((int)words->list.count - 1, words->list.at, &both))
		return false;
	if (both.path_count) {
		d2c_usage_error(NULL, FLAGS_VARIABLE " takes only options, not '%s'",
				both.paths[0]);
		return false;
	}
	both.options.formats[D2C_FORMAT_BTF].parent =
		arguments->options.formats[D2C_FORMAT_BTF].parent;
	both.paths = arguments->paths;
	both.path_count = arguments->path_count;
	*arguments = both;
	return true;
}

static int run(int argc, char **argv, struct words *words)
{
	struct d2c_convert_arguments arguments = { .in_build = true };
	const char *flags = getenv(FLAGS_VARIABLE);
	const char *conflict;
	int status;

	if (!d2c_read_pahole_flags(argc, argv, &arguments, &status))
		return status;
	if (!split(flags ? flags : "", argv[0], words))
		return d2c_print_failure(NULL, "out of memory");
	if (!add_native_options(words, &arguments))
		return D2C_PAHOLE_EXIT_USAGE;
	conflict = d2c_find_argument_conflict(&arguments);
	if (conflict) {
		d2c_usage_error(NULL, "%s", conflict);
		return D2C_PAHOLE_EXIT_USAGE;
	}
	return d2c_run_conversion(&arguments);
}

int main(int argc, char **argv)
{
	struct words words = { 0 };
	int status;

	d2c_cli_start();
	status = run(argc, argv, &words);
	free(words.text);
	free(words.list.at);
	return d2c_cli_finish(status);
}
