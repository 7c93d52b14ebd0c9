#include "abi/symmeta/words.h"

#include "support/texts.h"
#include "support/utf8.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
