#include "cli/subcommand.h"

#include "support/texts.h"

#include <stdlib.h>
#include <string.h>

/* A group's options, as getopt_long() wants them. */
struct syntax {
	struct option long_options[D2C_MAX_GROUP_OPTIONS + 2];
	char letters[2 * D2C_MAX_GROUP_OPTIONS + 2];
};

static struct syntax syntax_of(const struct d2c_command_group *group)
{
	struct syntax syntax = { { { "help", no_argument, NULL, 'h' } }, "h" };
	size_t length = 1;

	for (int i = 0; i < D2C_MAX_GROUP_OPTIONS && group->options[i].name; i++) {
		const struct d2c_group_option *option = &group->options[i];

		syntax.long_options[i + 1] = (struct option){
			option->name, option->has_value ? required_argument : no_argument, NULL,
			option->letter ? option->letter : D2C_FIRST_LONG_OPTION + i
		};
		if (option->letter)
			syntax.letters[length++] = option->letter;
		if (option->letter && option->has_value)
			syntax.letters[length++] = ':';
	}
	return syntax;
}

static const char *long_name(const struct syntax *syntax, int code)
{
	const struct option *option = syntax->long_options;

	while (option->val != code)
		option++;
	return option->name;
}

static int parse_and_run(const struct d2c_command_group *group, const struct d2c_subcommand *chosen,
			 int argc, char **argv, struct d2c_invocation *call)
{
	struct syntax syntax = syntax_of(group);
	int code;

	while ((code = d2c_next_option(group->name, argc, argv, syntax.letters,
				       syntax.long_options)) != -1) {
		if (code == D2C_BAD_OPTION)
			return D2C_EXIT_USAGE;
		if (code == 'h') {
			fputs(group->help, stdout);
			return D2C_EXIT_DONE;
		}

		struct d2c_given_option given = { long_name(&syntax, code), optarg ? optarg : "" };

		if (d2c_find_choice(chosen->options, '|', given.name, strlen(given.name)) < 0)
			return d2c_usage_error(group->name, "%s %s does not take --%s", group->name,
					       chosen->name, given.name);
		if (!D2C_PUSH(&call->options, given))
			return d2c_print_failure(NULL, "out of memory");
	}
	if (!d2c_option_value(call, "json"))
		call->json = NULL;
	call->operands = argv + optind;
	call->operand_count = argc - optind;
	if (call->operand_count < chosen->fewest || call->operand_count > chosen->most)
		return d2c_usage_error(group->name, "%s %s takes %s", group->name, chosen->name,
				       chosen->operands);
	return chosen->run(call);
}

int d2c_run_subcommand(const struct d2c_command_group *group, int argc, char **argv)
{
	if (argc < 2)
		return d2c_usage_error(group->name, "%s needs a subcommand", group->name);
	if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
		fputs(group->help, stdout);
		return D2C_EXIT_DONE;
	}
	for (const struct d2c_subcommand *chosen = group->subcommands; chosen->name; chosen++) {
		if (strcmp(argv[1], chosen->name) != 0)
			continue;

		struct d2c_json json = { .out = stdout, .indent = 2 };
		struct d2c_invocation call = { .json = &json };
		int status = parse_and_run(group, chosen, argc - 1, argv + 1, &call);

		free(call.options.at);
		return status;
	}
	return d2c_usage_error(group->name, "%s has no subcommand '%s'", group->name, argv[1]);
}

const char *d2c_option_value(const struct d2c_invocation *call, const char *name)
{
	for (size_t i = call->options.count; i-- > 0;)
		if (d2c_is_option(&call->options.at[i], name))
			return call->options.at[i].value;
	return NULL;
}
