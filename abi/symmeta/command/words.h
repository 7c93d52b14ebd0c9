/*
 * The command line of a compiler or a linker, and running it. A zeroed one is empty.
 *
 * - The words are borrowed, and no shell reads them.
 * - An addition without memory is dropped and sets `failed`, which makes running the command fail.
 */
#pragma once

#include "abi/symmeta/command/scratch.h"
#include "support/array.h"

struct d2c_words {
	D2C_ARRAY(const char *) list;
	bool failed;
};

void d2c_words_add(struct d2c_words *words, const char *word);
void d2c_words_free(struct d2c_words *words);
/* Adds a program's name and its arguments, up to a NULL, with each argument @FILE expanded. */
bool d2c_words_expand(struct d2c_words *words, char *const *from, struct d2c_scratch *scratch,
		      struct d2c_error *err);
/* Whether any word after the first is one of `choices`, which are separated by spaces. */
bool d2c_words_include(const struct d2c_words *words, const char *choices);
bool d2c_word_is(const char *word, const char *choices);

/*
 * Runs the command and fails unless it exits with 0. With `output`, what it prints goes to that
 * file, and its messages are dropped.
 */
bool d2c_words_run(struct d2c_words *words, const char *output, struct d2c_error *err);
/* The same through a response file, which has no limit of length. */
bool d2c_words_run_long(const struct d2c_words *words, const char *output,
			struct d2c_scratch *scratch, struct d2c_error *err);
/* Runs a command, which ends with a NULL, with one more word. The first line printed, or NULL. */
const char *d2c_ask(char *const *command, const char *question, struct d2c_scratch *scratch,
		    struct d2c_error *err);
