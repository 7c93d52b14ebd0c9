/* The public interface for errors, options and converting. */
#include "converter/api/library.h"

#include "converter/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct dwarf2ctf_error {
	enum dwarf2ctf_cause cause;
	char *message;
};

struct dwarf2ctf_converter {
	struct dwarf2ctf_options options;
	struct d2c_converter *converter;
};

struct dwarf2ctf_result {
	struct d2c_result result;
};

static const struct dwarf2ctf_error no_memory = { DWARF2CTF_ERROR_OTHER, "out of memory" };

const char *dwarf2ctf_version(void)
{
	return D2C_VERSION;
}

static enum dwarf2ctf_cause cause_of(enum d2c_error_code code)
{
	switch (code) {
	case D2C_ERROR_NOT_ELF:
		return DWARF2CTF_ERROR_NOT_ELF;
	case D2C_ERROR_NO_DWARF:
		return DWARF2CTF_ERROR_NO_DWARF;
	case D2C_ERROR_NO_CONTAINER:
		return DWARF2CTF_ERROR_NO_CONTAINER;
	default:
		return DWARF2CTF_ERROR_OTHER;
	}
}

void d2c_export_error(struct dwarf2ctf_error **error, const char *subject,
		      const struct d2c_error *err)
{
	struct dwarf2ctf_error *made;

	if (!error)
		return;
	made = malloc(sizeof(*made));
	if (!made || asprintf(&made->message, "%s%s%s", subject ? subject : "", subject ? ": " : "",
			      err->text) < 0) {
		free(made);
		*error = (struct dwarf2ctf_error *)&no_memory;
		return;
	}
	made->cause = cause_of(err->code);
	*error = made;
}

enum dwarf2ctf_cause dwarf2ctf_error_cause(const struct dwarf2ctf_error *error)
{
	return error->cause;
}

const char *dwarf2ctf_error_message(const struct dwarf2ctf_error *error)
{
	return error->message;
}

void dwarf2ctf_error_free(struct dwarf2ctf_error *error)
{
	if (!error || error == &no_memory)
		return;
	free(error->message);
	free(error);
}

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

static bool set_up(struct dwarf2ctf_converter *converter, const struct dwarf2ctf_options *options,
		   struct d2c_error *err)
{
	return d2c_copy_options(&converter->options, options, err) &&
	       d2c_converter_new(&converter->options.convert, &converter->converter, err);
}

struct dwarf2ctf_converter *dwarf2ctf_converter_new(const struct dwarf2ctf_options *options,
						    struct dwarf2ctf_error **error)
{
	struct dwarf2ctf_converter *converter = calloc(1, sizeof(*converter));
	struct d2c_error err;

	if (converter ? set_up(converter, options, &err) : d2c_fail_memory(&err))
		return converter;
	dwarf2ctf_converter_free(converter);
	d2c_export_error(error, NULL, &err);
	return NULL;
}

void dwarf2ctf_converter_free(struct dwarf2ctf_converter *converter)
{
	if (!converter)
		return;
	d2c_converter_free(converter->converter);
	d2c_arena_free(&converter->options.texts);
	free(converter);
}

struct dwarf2ctf_result *dwarf2ctf_convert(const struct dwarf2ctf_converter *converter,
					   const char *path, struct dwarf2ctf_error **error)
{
	struct dwarf2ctf_result *result = calloc(1, sizeof(*result));
	struct d2c_error err;

	if (result ? d2c_convert_file(converter->converter, path, &result->result, &err)
		   : d2c_fail_memory(&err))
		return result;
	dwarf2ctf_result_free(result);
	d2c_export_error(error, path, &err);
	return NULL;
}

static const struct d2c_format_result *part_of(const struct dwarf2ctf_result *result,
					       enum dwarf2ctf_format format)
{
	return &result->result.formats[format == DWARF2CTF_CTF ? D2C_FORMAT_CTF : D2C_FORMAT_BTF];
}

uint64_t dwarf2ctf_result_size(const struct dwarf2ctf_result *result, enum dwarf2ctf_format format)
{
	return part_of(result, format)->written ? part_of(result, format)->bytes : 0;
}

bool dwarf2ctf_result_loss(const struct dwarf2ctf_result *result, enum dwarf2ctf_format format,
			   size_t index, const char **reason, const char **subject)
{
	const struct d2c_losses *losses = &part_of(result, format)->losses;

	if (index >= losses->list.count)
		return false;
	*reason = losses->list.at[index].reason;
	*subject = losses->list.at[index].subject;
	return true;
}

void dwarf2ctf_result_free(struct dwarf2ctf_result *result)
{
	if (result)
		d2c_result_free(&result->result);
	free(result);
}
