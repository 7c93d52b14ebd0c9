#include "inspect/operands.h"

#include "inspect/text.h"
#include "support/texts.h"

#include <stdlib.h>

bool d2c_is_kind_word(const char *text, size_t length)
{
	return d2c_find_choice("struct|union|enum|typedef|function|variable", '|', text, length) >=
	       0;
}

/* Saves a pass over all records, and the search for near names. */
static bool may_choose(const struct d2c_names *names, const char *pattern)
{
	size_t first_word = strcspn(pattern, " ");

	if (pattern[first_word] && d2c_is_kind_word(pattern, first_word))
		pattern += first_word + strspn(pattern + first_word, " ");
	return strpbrk(pattern, "*?[") || d2c_names_find(names, pattern, strlen(pattern));
}

bool d2c_select_any(const struct d2c_catalog *catalog, const char *pattern, d2c_id_list *found,
		    struct d2c_error *err)
{
	return !may_choose(catalog->graph->names, pattern) ||
	       d2c_select(catalog, (char *const *)&pattern, 1, false, found, err) ||
	       err->code != D2C_ERROR_NO_MEMORY;
}

static bool add(struct d2c_operands *operands, const char *text, size_t length)
{
	char *copy = d2c_arena_copy_text(&operands->texts, text, length);

	return copy && D2C_PUSH(&operands->patterns, copy);
}

/* Commas within brackets are a template's or a pattern's. */
static bool add_parts(struct d2c_operands *operands, const char *text)
{
	const char *start = text;
	int depth = 0;

	for (const char *at = text; *at; at++) {
		depth += (strchr("<([{", *at) != NULL) - (strchr(">)]}", *at) != NULL);
		if (*at != ',' || depth || at == start)
			continue;
		if (!add(operands, start, (size_t)(at - start)))
			return false;
		start = at + 1 + strspn(at + 1, ", ");
	}
	return (!*start && start != text) || add(operands, start, strlen(start));
}

bool d2c_operands_read(struct d2c_operands *operands, const struct d2c_catalog *catalog,
		       char *const *words, size_t count, struct d2c_error *err)
{
	struct d2c_buffer text = { 0 };
	d2c_id_list whole = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < count; i++) {
		bool may_join = i + 1 < count && d2c_is_kind_word(words[i], strlen(words[i]));

		whole.count = text.size = 0;
		if (may_join || strchr(words[i], ','))
			ok = d2c_select_any(catalog, words[i], &whole, err);
		d2c_put_text(&text, words[i]);
		if (may_join && !whole.count)
			d2c_put_format(&text, " %s", words[++i]);
		ok = ok && !text.failed &&
		     (whole.count ? add(operands, words[i], strlen(words[i]))
				  : add_parts(operands, d2c_buffer_text(&text)));
	}
	free(whole.at);
	d2c_buffer_free(&text);
	return ok || d2c_fail_memory(err);
}

void d2c_operands_free(struct d2c_operands *operands)
{
	free((void *)operands->patterns.at);
	d2c_arena_free(&operands->texts);
}
