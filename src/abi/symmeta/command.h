/* Command lines of compilers and linkers, and a scratch directory to run them with. */
#pragma once

#include "support/arena.h"
#include "support/array.h"
#include "support/error.h"

/*
 * A zeroed one is empty. The words are borrowed. An addition without memory is dropped and sets
 * `failed`, which makes running the command fail.
 */
struct d2c_words {
	D2C_ARRAY(const char *) list;
	bool failed;
};

/* Holds texts as well as files. Both go when it is closed. A zeroed one may be closed. */
struct d2c_scratch {
	const char *directory;
	struct d2c_arena texts;
	bool failed; /* a text could not be made, and "" was given in its place */
};

bool d2c_scratch_open(struct d2c_scratch *scratch, struct d2c_error *err);
void d2c_scratch_close(struct d2c_scratch *scratch);
const char *d2c_scratch_text(struct d2c_scratch *scratch, const char *format, ...) D2C_PRINTF(2);
/* The path of a file in the directory. */
const char *d2c_scratch_path(struct d2c_scratch *scratch, const char *name);

void d2c_words_add(struct d2c_words *words, const char *word);
void d2c_words_free(struct d2c_words *words);
/* Adds the words up to a NULL, with each @FILE replaced by the words in that file. */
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
/* Runs the command, and gives the first line that it prints. */
bool d2c_words_ask(struct d2c_words *words, struct d2c_scratch *scratch, const char **answer,
		   struct d2c_error *err);
