#include "support/options.h"

#include "support/number.h"
#include "support/texts.h"

#include <assert.h>

static void leave_out(struct d2c_option_list *list, size_t first, const char *names)
{
	size_t kept = first;

	for (size_t i = first; i < list->count; i++) {
		const char *name = list->at[i].row->name;

		if (!name || d2c_find_choice(names, '|', name, strlen(name)) < 0)
			list->at[kept++] = list->at[i];
		else if (i + 1 < list->count && !list->at[i + 1].title)
			list->at[i + 1].title = list->at[i].title;
	}
	list->count = kept;
}

static void list_groups(const struct d2c_option_group *group, size_t offset,
			struct d2c_option_list *list)
{
	for (; group->rows || group->groups; group++) {
		size_t first = list->count;

		if (group->groups)
			list_groups(group->groups, offset + group->offset, list);
		for (const struct d2c_option *row = group->rows; row && row->set; row++) {
			assert(list->count < D2C_MAX_OPTIONS);
			list->at[list->count++] = (struct d2c_listed_option){
				row, offset + group->offset,
				.help = row->help || row[1].set ? row->help : group->help
			};
		}
		if (group->without)
			leave_out(list, first, group->without);
		if (group->title && list->count > first)
			list->at[first].title = group->title;
	}
}

void d2c_list_options(const struct d2c_option_group *groups, struct d2c_option_list *list)
{
	list->count = 0;
	list_groups(groups, 0, list);
}

const struct d2c_listed_option *d2c_find_option(const struct d2c_option_list *list,
						const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->at[i].row->name && strcmp(list->at[i].row->name, name) == 0)
			return &list->at[i];
	return NULL;
}

const struct d2c_listed_option *d2c_find_abbreviated(const struct d2c_option_list *list,
						     const char *prefix, size_t length)
{
	const struct d2c_listed_option *earliest = NULL;
	bool is_alone = false;

	for (size_t i = 0; i < list->count; i++) {
		const struct d2c_option *row = list->at[i].row;

		if (!row->name || strncmp(row->name, prefix, length) != 0)
			continue;
		if (!earliest || row->release < earliest->row->release) {
			earliest = &list->at[i];
			is_alone = true;
		} else if (row->release == earliest->row->release) {
			is_alone = false;
		}
	}
	return is_alone ? earliest : NULL;
}

bool d2c_set_option(const struct d2c_listed_option *option, void *options, const char *value,
		    void *context, struct d2c_error *err)
{
	const struct d2c_option *row = option->row;
	char *own = (char *)options + option->offset;

	if (value && !row->takes)
		return d2c_fail_as(err, D2C_ERROR_BAD_VALUE, "takes no value");
	if (!value && row->takes && !row->is_optional) {
		const char *noun = strchr(row->takes, '|') ? row->takes : "a path";

		return d2c_fail_as(err, D2C_ERROR_BAD_VALUE, "takes %s",
				   row->noun ? row->noun : noun);
	}
	return row->set(&(struct d2c_setting){ row, own, own + row->offset, value, context, err });
}

bool d2c_set_flag(const struct d2c_setting *s)
{
	*(bool *)s->field = true;
	return true;
}

bool d2c_set_text(const struct d2c_setting *s)
{
	*(const char **)s->field = s->value;
	return true;
}

bool d2c_set_constant(const struct d2c_setting *s)
{
	*(unsigned *)s->field = s->option->constant;
	return true;
}

bool d2c_add_bits(const struct d2c_setting *s)
{
	*(unsigned *)s->field |= s->option->constant;
	return true;
}

bool d2c_set_choice(const struct d2c_setting *s)
{
	return d2c_parse_choice(s->option->takes, s->value, strlen(s->value), s->field, s->err);
}

bool d2c_set_number(const struct d2c_setting *s)
{
	return !s->value ||
	       d2c_parse_decimal(s->value, s->option->lowest, s->option->highest, s->field, s->err);
}

bool d2c_set_nothing(const struct d2c_setting *s)
{
	(void)s;
	return true;
}

bool d2c_parse_choice(const char *choices, const char *word, size_t length, unsigned *position,
		      struct d2c_error *err)
{
	int found = d2c_find_choice(choices, '|', word, length);

	if (found < 0)
		return d2c_fail_as(err, D2C_ERROR_BAD_VALUE, "takes %s, not '%.*s'", choices,
				   (int)length, word);
	*position = (unsigned)found;
	return true;
}

bool d2c_parse_decimal(const char *text, unsigned lowest, unsigned highest, unsigned *number,
		       struct d2c_error *err)
{
	uint64_t value;

	if (strpbrk(text, "xX") || !d2c_is_number(text, highest, &value) || value < lowest)
		return d2c_fail_as(err, D2C_ERROR_BAD_VALUE,
				   "takes a number from %u to %u, not '%s'", lowest, highest, text);
	*number = (unsigned)value;
	return true;
}
