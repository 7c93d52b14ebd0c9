/* Running a compiler or a linker, and waiting for it. No shell comes between. */
#pragma once

#include "abi/symmeta/words.h"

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
