#include "support/name_list.h"

#include "support/files.h"
#include "support/texts.h"
#include "support/utf8.h"

#include <stdio.h>
#include <stdlib.h>

#define SPACES " \t\r\v\f"

static bool add(d2c_name_list *list, const char *name, size_t length, struct d2c_error *err)
{
	char *copy = strndup(name, length);

	if (copy && D2C_PUSH(list, copy))
		return true;
	free(copy);
	return d2c_fail_memory(err);
}

bool d2c_name_list_add(d2c_name_list *list, const char *name, struct d2c_error *err)
{
	return add(list, name, strlen(name), err);
}

bool d2c_name_list_split(d2c_name_list *list, const char *text, struct d2c_error *err)
{
	do {
		size_t length = 0;

		for (int depth = 0; text[length] && (text[length] != ',' || depth || !length);
		     length++)
			depth += !!strchr("<([{", text[length]) - !!strchr(">)]}", text[length]);
		if (!add(list, text, length, err))
			return false;
		text += length + strspn(text + length, ", ");
	} while (*text);
	return true;
}

bool d2c_name_list_append(d2c_name_list *list, const d2c_name_list *more, struct d2c_error *err)
{
	for (size_t i = 0; i < more->count; i++)
		if (!d2c_name_list_add(list, more->at[i], err))
			return false;
	return true;
}

/* Leaves one space between words, and none around them. */
static void squeeze(char *line)
{
	char *to = line;

	for (const char *from = line + strspn(line, SPACES); *from; from += strspn(from, SPACES)) {
		size_t length = strcspn(from, SPACES);

		if (to != line)
			*to++ = ' ';
		memmove(to, from, length);
		to += length;
		from += length;
	}
	*to = 0;
}

/* A line of Module.symvers starts with a checksum, and the name comes next. */
static const char *name_in(char *line)
{
	const char *after_mark = d2c_after_prefix(line, D2C_UTF8_BOM);
	char *space;

	if (after_mark)
		line += after_mark - line;
	squeeze(line);
	space = strchr(line, ' ');
	if (!space || !d2c_after_prefix(line, "0x"))
		return line;
	space[1 + strcspn(space + 1, " ")] = 0;
	return space + 1;
}

static bool add_lines(d2c_name_list *list, char *text, struct d2c_error *err)
{
	char *rest;

	for (char *line = strtok_r(text, "\r\n", &rest); line;
	     line = strtok_r(NULL, "\r\n", &rest)) {
		const char *name = name_in(line);

		if (*name && *name != '#' && !d2c_name_list_add(list, name, err))
			return false;
	}
	return true;
}

static bool read_names(d2c_name_list *list, FILE *file, struct d2c_error *err)
{
	size_t capacity = 0, before = list->count;
	char *text = NULL;
	ssize_t length = getdelim(&text, &capacity, 0, file);
	bool ok;

	if (ferror(file) || (length < 0 && !feof(file)))
		ok = d2c_fail_errno(err, "cannot read");
	else if (length > 0 && !text[length - 1])
		ok = d2c_fail(err, "not a list of names; save it as UTF-8 text");
	else
		ok = length < 0 || add_lines(list, text, err);
	free(text);
	return ok && (list->count > before || d2c_fail(err, "the list has no names"));
}

bool d2c_name_list_read(d2c_name_list *list, const char *path, struct d2c_error *err)
{
	FILE *file = d2c_is_stdin(path) ? stdin : fopen(path, "re");
	bool ok = file ? read_names(list, file, err) : d2c_fail_errno(err, "cannot open");

	if (file && file != stdin)
		fclose(file);
	return ok || d2c_fail_within(err, "%s", path);
}

void d2c_name_list_free(d2c_name_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->at[i]);
	free((void *)list->at);
	*list = (d2c_name_list){ 0 };
}
