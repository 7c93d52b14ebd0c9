#include "cli/command.h"

#include "cli/heap.h"
#include "cli/jobserver.h"
#include "inspect/text.h"
#include "support/os.h"
#include "support/texts.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
	/* What getopt_long() gives for the first row's name. Letters lie below it. */
	FIRST_NAME = 256,
	HELP_TEXT_COLUMN = 26,
	HELP_WIDTH = 80,
};

/* A command's options, and the same as getopt_long() wants them. */
struct syntax {
	struct d2c_option_list list;
	struct option names[D2C_MAX_OPTIONS + 1];
	char letters[3 * D2C_MAX_OPTIONS + 2];
};

static bool end(struct d2c_call *call, int status)
{
	int own = call->command->usage_status;

	call->is_over = true;
	call->status = status == D2C_EXIT_USAGE && own ? own : status;
	return false;
}

bool d2c_end_call(const struct d2c_setting *setting, int status)
{
	return end(setting->context, status);
}

/* As "  -o, --output OUT". Gives its width. */
static int print_spelling(const struct d2c_option *row)
{
	int width = row->letter ? printf("  -%c%s", row->letter, row->name ? ", " : "")
				: printf("      ");

	if (row->name)
		width += printf("--%s", row->name);
	if (row->is_optional)
		width += printf("[=%s]", row->takes);
	else if (row->takes)
		width += printf(" %s%s", row->takes, row->is_list ? ",..." : "");
	return width;
}

/* Fills the second column of a line that has `column` characters, and of the lines below. */
static void print_text(int column, const char *text)
{
	for (int length; *(text += strspn(text, " ")); text += length) {
		length = (int)strcspn(text, " ");
		if (column + 1 + length > HELP_WIDTH) {
			putchar('\n');
			column = 0;
		}
		column +=
			printf("%*s%.*s", column < HELP_TEXT_COLUMN ? HELP_TEXT_COLUMN - column : 1,
			       "", length, text);
	}
}

int d2c_print_help(const struct d2c_command *command)
{
	struct d2c_option_list list;

	fputs(command->usage, stdout);
	d2c_list_options(command->groups, &list);
	for (const struct d2c_listed_option *option = list.at; option < list.at + list.count;
	     option++) {
		if (option->title)
			printf("\n%s:\n", option->title);
		if (option->row->is_hidden)
			continue;

		int column = print_spelling(option->row);

		/* A long spelling has its line to itself. */
		if (option->help)
			print_text(column + 2 > HELP_TEXT_COLUMN ? HELP_WIDTH : column,
				   option->help);
		putchar('\n');
	}
	if (command->notes)
		printf("\n%s", command->notes);
	return D2C_EXIT_DONE;
}

bool d2c_answer_help(const struct d2c_setting *s)
{
	const struct d2c_call *call = s->context;

	return d2c_end_call(s, d2c_print_help(call->command));
}

static bool set_json(const struct d2c_setting *s)
{
	struct d2c_call *call = s->context;

	call->json_writer = (struct d2c_json){ .out = stdout, .indent = 2 };
	call->json = &call->json_writer;
	return true;
}

const struct d2c_option d2c_help_rows[] = {
	{ "help", 'h', .set = d2c_answer_help, .help = D2C_HELP_ON_HELP },
	{ 0 },
};

const struct d2c_option d2c_subcommand_rows[] = {
	{ "json", .set = set_json, .help = "Report as JSON." },
	{ "help", 'h', .set = d2c_answer_help, .help = D2C_HELP_ON_HELP },
	{ 0 },
};

static struct option name_of(const struct syntax *syntax, const struct d2c_listed_option *option)
{
	const struct d2c_option *row = option->row;
	int value = row->is_optional ? optional_argument : required_argument;

	return (struct option){ row->name, row->takes ? value : no_argument, NULL,
				FIRST_NAME + (int)(option - syntax->list.at) };
}

static void make_syntax(const struct d2c_command *command, struct syntax *syntax)
{
	struct option *name = syntax->names;
	char *letter = stpcpy(syntax->letters, ":"); /* the messages are ours */

	d2c_list_options(command->groups, &syntax->list);
	for (size_t i = 0; i < syntax->list.count; i++) {
		const struct d2c_option *row = syntax->list.at[i].row;

		if (row->name)
			*name++ = name_of(syntax, &syntax->list.at[i]);
		if (row->letter) {
			*letter++ = row->letter;
			letter = stpcpy(letter, row->is_optional ? "::" : row->takes ? ":" : "");
		}
	}
	*name = (struct option){ 0 };
}

/* The word at which getopt_long() has just failed, if it is a name. */
static const char *faulty_name(const struct d2c_call *call, int before)
{
	const char *word = call->argv[optind - 1];

	/* In the middle of a group of letters, optind has not passed the word at fault. */
	return optind > before && d2c_after_prefix(word, "--") ? word : NULL;
}

/* getopt_long(), except that an abbreviation keeps the meaning that it had in a release. */
static int next_code(const struct d2c_call *call, const struct syntax *syntax)
{
	int before = optind;
	int code = getopt_long(call->argc, call->argv, syntax->letters, syntax->names, NULL);
	const char *word = code == '?' && !optopt ? faulty_name(call, before) : NULL;
	const struct d2c_listed_option *meant =
		word ? d2c_find_abbreviated(&syntax->list, word + 2, strcspn(word + 2, "=")) : NULL;

	if (!meant)
		return code;
	optind--;
	return getopt_long(call->argc, call->argv, syntax->letters,
			   (struct option[]){ name_of(syntax, meant), { 0 } }, NULL);
}

/* What to type for an option of pahole, pfunct or bpftool; or NULL. */
static const char *advice_on(const char *word, size_t length)
{
	static const char *const habits[][2] = {
		{ "-C|--class_name", "to print a type, use 'dwarf2ctf show FILE NAME'" },
		{ "--btf_base|--base-btf|-B", "here that is --parent" },
		{ "-i|--contains|--find_pointers_to", "here that is 'dwarf2ctf show --users'" },
		{ "-R|--reorganize", "here that is 'dwarf2ctf show --reorder'" },
		{ "-P|--packable", "here that is 'dwarf2ctf show --sizes=saving'" },
		{ "-I|--show_decl_info", "here that is 'dwarf2ctf show --source'" },
		{ "-J|--btf_encode",
		  "dwarf2ctf-pahole takes that; here it is 'dwarf2ctf --btf FILE'" },
	};

	for (size_t i = 0; i < D2C_COUNT_OF(habits); i++)
		if (d2c_find_choice(habits[i][0], '|', word, length) >= 0)
			return habits[i][1];
	return NULL;
}

static int report_misuse(const struct d2c_call *call, int code, const char *name)
{
	const char letter[] = { '-', (char)optopt, '\0' };
	const char *word = name ? name : letter;
	int length = (int)strcspn(word, "=");
	const char *advice =
		call->commands || word[1] == '-' ? advice_on(word, (size_t)length) : NULL;

	if (code == ':')
		return d2c_usage_error(call->name, "option '%s' needs a value", word);
	if (name && optopt)
		return d2c_usage_error(call->name, "option '%.*s' takes no value", length, word);
	return d2c_usage_error(call->name, "unknown option '%.*s'%s%s", length, word,
			       advice ? "; " : "", advice ? advice : "");
}

/* Its value is in optarg. NULL after the last, and once the call is over. */
static const struct d2c_listed_option *next_option(struct d2c_call *call,
						   const struct syntax *syntax)
{
	int before = optind, code = next_code(call, syntax);

	if (code == -1) {
		call->operands = call->argv + optind;
		call->operand_count = call->argc - optind;
		return NULL;
	}
	for (size_t i = 0; i < syntax->list.count; i++)
		if (code == FIRST_NAME + (int)i || code == syntax->list.at[i].row->letter)
			return &syntax->list.at[i];
	end(call, report_misuse(call, code, faulty_name(call, before)));
	return NULL;
}

int d2c_value_error(const char *command, const char *what, const struct d2c_error *err)
{
	if (err->code == D2C_ERROR_NO_MEMORY)
		return d2c_print_error(NULL, err);
	return d2c_usage_error(command, "%s%s %s", what,
			       err->code == D2C_ERROR_BAD_VALUE ? "" : ":", err->text);
}

static bool set(struct d2c_call *call, const struct d2c_listed_option *option)
{
	const struct d2c_option *row = option->row;
	char what[64] = { '-', row->letter };
	struct d2c_error err;

	if (d2c_set_option(option, call->arguments, row->takes ? optarg : NULL, call, &err))
		return true;
	if (call->is_over)
		return false;
	if (row->name)
		snprintf(what, sizeof(what), "--%s", row->name);
	return end(call, d2c_value_error(call->name, row->called ? row->called : what, &err));
}

bool d2c_read_options(struct d2c_call *call, void *arguments)
{
	const struct d2c_listed_option *option;
	struct syntax syntax;

	call->arguments = arguments;
	make_syntax(call->command, &syntax);
	optind = 0; /* starts afresh */
	while ((option = next_option(call, &syntax)))
		if (!set(call, option))
			return false;
	return !call->is_over;
}

/* Whether the line has the subcommand's shape. No value is looked at yet. */
static bool fits(struct d2c_call *call, const struct d2c_subcommand *chosen)
{
	const struct d2c_listed_option *option;
	struct syntax syntax;

	make_syntax(call->command, &syntax);
	optind = 0;
	while ((option = next_option(call, &syntax))) {
		const char *name = option->row->name;

		if (option->row->set == d2c_answer_help)
			return end(call, d2c_print_help(call->command));
		if (d2c_find_choice(chosen->options, '|', name, strlen(name)) < 0)
			return end(call, d2c_usage_error(call->name, "%s %s does not take --%s",
							 call->name, chosen->name, name));
	}
	if (call->is_over)
		return false;
	if (call->operand_count < chosen->fewest || call->operand_count > chosen->most)
		return end(call, d2c_usage_error(call->name, "%s %s takes %s", call->name,
						 chosen->name, chosen->operands));
	return true;
}

int d2c_run_subcommand(struct d2c_call *call, const struct d2c_subcommand *subcommands,
		       void *arguments)
{
	const struct d2c_subcommand *chosen = subcommands;
	const char *word = call->argv[1];

	if (!word)
		return d2c_usage_error(call->name, "%s needs a subcommand", call->name);
	if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
		return d2c_print_help(call->command);
	while (chosen->name && strcmp(word, chosen->name) != 0)
		chosen++;
	if (!chosen->name)
		return d2c_usage_error(call->name, "%s has no subcommand '%s'", call->name, word);
	call->argc--;
	call->argv++;
	return fits(call, chosen) && d2c_read_options(call, arguments) ? chosen->run(call)
								       : call->status;
}

/* Flushes standard output. Gives `status`, or a failure if the output could not be written. */
static int finish(int status)
{
	if (fflush(stdout) != 0)
		d2c_print_failure("standard output", "cannot write: %s", strerror(errno));
	else if (ferror(stdout))
		d2c_print_failure("standard output", "cannot write");
	else
		return status;
	return status ? status : D2C_EXIT_FAILED;
}

/* The exit status for trouble, where a signal handler can reach it. */
static int trouble_status;

/*
 * A mapped input has lost the page that was read. The thread was reading, not allocating, so it
 * may use the C library. Standard output is left alone: another thread may have stopped in it.
 */
static void end_on_lost_page(int signal_number, siginfo_t *info, void *context)
{
	static atomic_flag is_ending = ATOMIC_FLAG_INIT;
	char path[PATH_MAX] = "an input";

	(void)context;
	if (info->si_code != BUS_ADRERR) {
		signal(signal_number, SIG_DFL);
		raise(signal_number);
		return;
	}
	while (atomic_flag_test_and_set(&is_ending))
		pause();
	d2c_jobserver_return();
	d2c_os_mapped_path(info->si_addr, path);
	d2c_make_harmless(path);
	dprintf(STDERR_FILENO,
		"%s: %s: another program truncated it meanwhile, or its disk failed; run again\n",
		d2c_os_program_name(), path);
	_exit(trouble_status);
}

int d2c_main(struct d2c_call call)
{
	struct sigaction action = { .sa_sigaction = end_on_lost_page, .sa_flags = SA_SIGINFO };

	trouble_status =
		call.command->trouble_status ? call.command->trouble_status : D2C_EXIT_FAILED;
	d2c_os_note_invocation(call.argv[0]);
	sigaction(SIGBUS, &action, NULL);
	d2c_tune_heap();
	/* A limit on file sizes is then an error like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	return finish(call.command->run(&call));
}
