/* The public interface for options, which go by the names that the command gives them. */
#include "converter/api/library.h"
#include "converter/options.h"

#include <stdlib.h>
#include <string.h>

static bool set_to_copy(struct dwarf2ctf_options *options, const struct d2c_listed_option *option,
			const char *value, struct d2c_error *err)
{
	const char *copy =
		value ? d2c_arena_copy_text(&options->texts, value, strlen(value)) : NULL;

	return value && !copy ? d2c_fail_memory(err)
			      : d2c_set_option(option, &options->convert, copy, NULL, err);
}

static bool set_option(struct dwarf2ctf_options *options, const char *name, const char *value,
		       struct d2c_error *err)
{
	const struct d2c_listed_option *option;
	struct d2c_option_list list;

	d2c_list_options(d2c_convert_groups, &list);
	option = d2c_find_option(&list, name);
	if (option)
		return set_to_copy(options, option, value, err);
	if (strcmp(name, "dwarf") != 0)
		return d2c_fail(err, "no such option");
	if (value)
		return d2c_fail(err, "takes no value");
	options->dwarf = true;
	return true;
}

bool dwarf2ctf_options_set(struct dwarf2ctf_options *options, const char *name, const char *value,
			   struct dwarf2ctf_error **error)
{
	struct d2c_error err;

	if (set_option(options, name, value, &err))
		return true;
	d2c_export_error(error, name, &err);
	return false;
}

bool d2c_copy_options(struct dwarf2ctf_options *to, const struct dwarf2ctf_options *from,
		      struct d2c_error *err)
{
	struct d2c_option_list list;

	if (!from)
		return true;
	*to = (struct dwarf2ctf_options){ .convert = from->convert, .dwarf = from->dwarf };
	d2c_list_options(d2c_convert_groups, &list);
	for (size_t i = 0; i < list.count; i++) {
		const char *text = d2c_option_text(&from->convert, &list.at[i]);

		if (text && !set_to_copy(to, &list.at[i], text, err))
			return false;
	}
	return true;
}

struct dwarf2ctf_options *dwarf2ctf_options_new(void)
{
	return calloc(1, sizeof(struct dwarf2ctf_options));
}

void dwarf2ctf_options_free(struct dwarf2ctf_options *options)
{
	if (options)
		d2c_arena_free(&options->texts);
	free(options);
}
