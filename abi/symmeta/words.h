/*
 * The command line of a compiler or a linker. A zeroed one is empty.
 *
 * - The words are borrowed.
 * - An addition without memory is dropped and sets `failed`, which makes running the command fail.
 */
#pragma once

#include "abi/symmeta/scratch.h"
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
