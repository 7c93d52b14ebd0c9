#include "cli/subcommand.h"

#include "inspect/text.h"

#include <stdlib.h>
#include <string.h>

static const char *long_name(const struct d2c_command_group *group, int letter)
{
	const struct option *option = group->long_options;

	while (option->val != letter)
		option++;
	return option->name;
}

static int parse_and_run(const struct d2c_command_group *group, const struct d2c_subcommand *chosen,
			 int argc, char **argv, struct d2c_invocation *call)
{
	struct d2c_error err;
	int letter;

	while ((letter = d2c_next_option(group->name, argc, argv, group->short_options,
					 group->long_options)) != -1) {
		if (letter == D2C_BAD_OPTION)
			return D2C_EXIT_USAGE;
		if (letter == 'h') {
			fputs(group->help, stdout);
			return D2C_EXIT_DONE;
		}
		if (!strchr(chosen->options, letter))
			return d2c_usage_error(group->name, "%s %s does not take --%s", group->name,
					       chosen->name, long_name(group, letter));
		if (!D2C_PUSH(&call->options,
			      (struct d2c_given_option){ letter, optarg ? optarg : "" })) {
			d2c_fail_memory(&err);
			return d2c_print_error(NULL, &err);
		}
	}
	if (!d2c_option_value(call, 'J'))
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

const char *d2c_option_value(const struct d2c_invocation *call, int letter)
{
	for (size_t i = call->options.count; i-- > 0;)
		if (call->options.at[i].letter == letter)
			return call->options.at[i].value;
	return NULL;
}

void d2c_begin_report(struct d2c_json *json, const char *file)
{
	if (!json)
		return;
	d2c_json_open_object(json, NULL);
	d2c_json_string(json, "file", file);
}

static void write_findings(struct d2c_json *json, const struct d2c_findings *findings)
{
	d2c_json_bool(json, "ok", !findings->list.count);
	d2c_json_open_array(json, "findings");
	for (size_t i = 0; i < findings->list.count; i++) {
		d2c_json_open_object(json, NULL);
		d2c_json_string(json, "rule", findings->list.at[i].rule);
		d2c_json_string(json, "message", findings->list.at[i].text);
		d2c_json_close_object(json);
	}
	d2c_json_close_array(json);
	d2c_json_close_object(json);
}

static void print_findings(const char *file, const struct d2c_findings *findings)
{
	if (!findings->list.count)
		printf("%s: ok\n", file);
	for (size_t i = 0; i < findings->list.count; i++) {
		printf("%s: %s: ", file, findings->list.at[i].rule);
		d2c_print_text(stdout, findings->list.at[i].text);
		putchar('\n');
	}
}

int d2c_end_check(struct d2c_json *json, const char *file, const struct d2c_findings *findings)
{
	if (json)
		write_findings(json, findings);
	else
		print_findings(file, findings);
	return findings->list.count ? D2C_EXIT_FAILED : D2C_EXIT_DONE;
}
