#include "abi/symmeta/command/words.h"

#include "support/texts.h"
#include "support/utf8.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): POSIX has it in no header */

/* GCC's own limit, which also ends a file that names itself. */
enum {
	MOST_RESPONSE_FILES = 2000
};

void d2c_words_add(struct d2c_words *words, const char *word)
{
	words->failed |= !D2C_PUSH(&words->list, word);
}

void d2c_words_free(struct d2c_words *words)
{
	free(words->list.at);
}

bool d2c_word_is(const char *word, const char *choices)
{
	return d2c_find_choice(choices, ' ', word, strlen(word)) >= 0;
}

bool d2c_words_include(const struct d2c_words *words, const char *choices)
{
	for (size_t i = 1; i < words->list.count; i++)
		if (d2c_word_is(words->list.at[i], choices))
			return true;
	return false;
}

/* Takes the next word off a response file's text, unquoting it in place. NULL at the end. */
static char *take_word(char **rest)
{
	char *in = *rest, *word, *out, quote = '\0';

	while (isspace((unsigned char)*in))
		in++;
	if (!*in)
		return NULL;
	for (word = out = in; *in && (quote || !isspace((unsigned char)*in)); in++) {
		if (*in == '\\' && in[1])
			*out++ = *++in;
		else if (*in == quote)
			quote = '\0';
		else if (!quote && (*in == '"' || *in == '\''))
			quote = *in;
		else
			*out++ = *in;
	}
	*rest = *in ? in + 1 : in;
	*out = '\0';
	return word;
}

static bool expand(struct d2c_words *words, const char *word, struct d2c_scratch *scratch,
		   unsigned *files, struct d2c_error *err)
{
	char *text;

	if (*word != '@' || access(word + 1, F_OK) != 0) {
		d2c_words_add(words, word);
		return true;
	}
	if (++*files > MOST_RESPONSE_FILES)
		return d2c_fail(err, "%s: too many response files; does one name itself?", word);
	text = d2c_scratch_read(scratch, word + 1, err);
	if (!text)
		return d2c_fail_within(err, "%s", word);
	if (d2c_after_prefix(text, D2C_UTF8_BOM))
		text += strlen(D2C_UTF8_BOM);
	for (const char *inner; (inner = take_word(&text));)
		if (!expand(words, inner, scratch, files, err))
			return false;
	return true;
}

bool d2c_words_expand(struct d2c_words *words, char *const *from, struct d2c_scratch *scratch,
		      struct d2c_error *err)
{
	unsigned files = 0;

	d2c_words_add(words, *from++);
	for (; *from; from++)
		if (!expand(words, *from, scratch, &files, err))
			return false;
	return !words->failed || d2c_fail_memory(err);
}

/* Gives 0 or an errno value. */
static int spawn(const struct d2c_words *words, const char *output, pid_t *child)
{
	posix_spawn_file_actions_t actions;
	int cause = posix_spawn_file_actions_init(&actions);

	if (cause)
		return cause;
	if (output)
		cause = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output,
							 O_WRONLY | O_CREAT | O_TRUNC, 0600);
	if (output && !cause)
		cause = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
							 O_WRONLY, 0);
	if (!cause)
		cause = posix_spawnp(child, words->list.at[0], &actions, NULL,
				     (char *const *)words->list.at, environ);
	posix_spawn_file_actions_destroy(&actions);
	return cause;
}

bool d2c_words_run(struct d2c_words *words, const char *output, struct d2c_error *err)
{
	pid_t child;
	int status;

	if (words->failed || !D2C_RESERVE(&words->list, words->list.count + 1))
		return d2c_fail_memory(err);
	words->list.at[words->list.count] = NULL;
	errno = spawn(words, output, &child);
	if (errno)
		return d2c_fail_errno(err, "cannot run %s", words->list.at[0]);
	while (waitpid(child, &status, 0) < 0)
		if (errno != EINTR)
			return d2c_fail_errno(err, "cannot wait for %s", words->list.at[0]);
	if (WIFSIGNALED(status))
		return d2c_fail(err, "%s was ended by signal %d", words->list.at[0],
				WTERMSIG(status));
	return !WEXITSTATUS(status) ||
	       d2c_fail(err, "%s failed with status %d", words->list.at[0], WEXITSTATUS(status));
}

bool d2c_words_run_long(const struct d2c_words *words, const char *output,
			struct d2c_scratch *scratch, struct d2c_error *err)
{
	const char *path = d2c_scratch_path(scratch, "arguments");
	struct d2c_words brief = { 0 };
	struct d2c_buffer text = { 0 };
	bool ok;

	for (size_t i = 1; i < words->list.count; i++) {
		d2c_put_bytes(&text, "\"", 1);
		for (const char *at = words->list.at[i]; *at; at++)
			d2c_put_format(&text, "%s%c", strchr("\\\"", *at) ? "\\" : "", *at);
		d2c_put_bytes(&text, "\"\n", 2);
	}
	d2c_words_add(&brief, words->list.count ? words->list.at[0] : "");
	d2c_words_add(&brief, d2c_scratch_text(scratch, "@%s", path));
	text.failed |= words->failed;
	ok = d2c_scratch_write(scratch, path, &text, err) && d2c_words_run(&brief, output, err);
	d2c_words_free(&brief);
	return ok;
}

const char *d2c_ask(char *const *command, const char *question, struct d2c_scratch *scratch,
		    struct d2c_error *err)
{
	const char *path = d2c_scratch_path(scratch, "answer");
	struct d2c_words words = { 0 };
	char *text;

	for (; *command; command++)
		d2c_words_add(&words, *command);
	d2c_words_add(&words, question);
	text = d2c_words_run(&words, path, err) ? d2c_scratch_read(scratch, path, err) : NULL;
	d2c_words_free(&words);
	if (text)
		text[strcspn(text, "\n")] = '\0';
	return text;
}
