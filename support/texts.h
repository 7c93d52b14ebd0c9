/* What <string.h> lacks. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* The rest of a text that starts with the prefix; else NULL. */
static inline const char *d2c_after_prefix(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static inline bool d2c_has_suffix(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

/* What follows the last slash. POSIX's basename() may change its argument. */
static inline const char *d2c_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* Whether the `length` characters at `text`, none of them NUL, are the whole word. */
static inline bool d2c_spells(const char *text, size_t length, const char *word)
{
	return strncmp(text, word, length) == 0 && !word[length];
}

/* Where the `length` characters at `word` stand in a list like "all|percpu|none"; or -1. */
static inline int d2c_find_choice(const char *choices, char separator, const char *word,
				  size_t length)
{
	for (int position = 0; *choices; position++) {
		const char *end = choices + strcspn(choices, (char[]){ separator, 0 });

		if ((size_t)(end - choices) == length && memcmp(choices, word, length) == 0)
			return position;
		choices = *end ? end + 1 : end;
	}
	return -1;
}
