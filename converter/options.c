#include "converter/options.h"

#include "support/texts.h"
#include "support/threads.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct d2c_setting {
	struct d2c_convert_options *options;
	void *field;
	const char *value, *choices;
	struct d2c_error *err;
};

static bool set_flag(const struct d2c_setting *s)
{
	*(bool *)s->field = true;
	return true;
}

static bool set_text(const struct d2c_setting *s)
{
	*(const char **)s->field = s->value;
	return true;
}

static bool set_parents(const struct d2c_setting *s)
{
	s->options->formats[D2C_FORMAT_CTF].parent = s->value;
	return set_text(s);
}

/* What follows the first separator in the text; NULL if there is none. */
static const char *after(const char *text, char separator)
{
	const char *found = strchr(text, separator);

	return found ? found + 1 : NULL;
}

static bool find_choice(const struct d2c_setting *s, const char *word, size_t length,
			unsigned *position)
{
	int found = d2c_find_choice(s->choices, '|', word, length);

	if (found < 0)
		return d2c_fail(s->err, "takes %s, not '%.*s'", s->choices, (int)length, word);
	*position = (unsigned)found;
	return true;
}

/* The field is an enum whose values are in the order of the choices. */
static bool set_choice(const struct d2c_setting *s)
{
	return find_choice(s, s->value, strlen(s->value), s->field);
}

static bool set_ctf_version(const struct d2c_setting *s)
{
	static const unsigned versions[] = { 0, 2, 3 };
	unsigned choice;

	if (!find_choice(s, s->value, strlen(s->value), &choice))
		return false;
	*(unsigned *)s->field = versions[choice];
	return true;
}

static bool set_flattening(const struct d2c_setting *s)
{
	*(enum d2c_flattening *)s->field = D2C_FLATTEN_ALWAYS;
	return true;
}

static bool set_no_flattening(const struct d2c_setting *s)
{
	*(enum d2c_flattening *)s->field = D2C_FLATTEN_NEVER;
	return true;
}

static bool add_languages(const struct d2c_setting *s)
{
	return d2c_languages_add(s->field, s->value, s->err);
}

static bool leave_out_of_btf(const struct d2c_setting *s)
{
	struct d2c_btf_options *btf = s->field;
	bool *const flags[] = { &btf->no_floats, &btf->no_enum64, &btf->no_type_tags,
				&btf->no_decl_tags, &s->options->records.no_kfunc_tags };

	for (const char *word = s->value; word; word = after(word, ',')) {
		unsigned choice;

		if (!find_choice(s, word, strcspn(word, ","), &choice))
			return false;
		*flags[choice] = true;
	}
	return true;
}

static bool set_threads(const struct d2c_setting *s)
{
	char *end;
	unsigned long count = strtoul(s->value, &end, 10);

	if (!isdigit((unsigned char)*s->value) || *end || count < 1 || count > D2C_MAX_THREADS)
		return d2c_fail(s->err, "takes a number from 1 to %d, not '%s'", D2C_MAX_THREADS,
				s->value);
	*(unsigned *)s->field = (unsigned)count;
	return true;
}

#define AT(field) offsetof(struct d2c_convert_options, field)

const struct d2c_option d2c_options[D2C_OPTION_COUNT] = {
	{ "btf", NULL, AT(formats[D2C_FORMAT_BTF].wanted), set_flag },
	{ "btf-file", "a path", AT(formats[D2C_FORMAT_BTF].file), set_text },
	{ "btf-without", "float|enum64|type-tag|decl-tag|kfunc-tag", AT(btf), leave_out_of_btf },
	{ "ctf", NULL, AT(formats[D2C_FORMAT_CTF].wanted), set_flag },
	{ "ctf-file", "a path", AT(formats[D2C_FORMAT_CTF].file), set_text },
	{ "ctf-version", "auto|2|3", AT(ctf_version), set_ctf_version },
	{ "debug-dir", "a path", AT(scan.debug_dir), set_text },
	{ "debug-file", "a path", AT(debug_file), set_text },
	{ "distill-base", NULL, AT(distill_base), set_flag },
	{ "dynsym", NULL, AT(dynsym), set_flag },
	{ "flatten-arrays", NULL, AT(flattening), set_flattening },
	{ "jobs", "a number", AT(threads), set_threads },
	{ "kfunc-attributes", NULL, AT(records.kfunc_attributes), set_flag },
	{ "label", "a text", AT(label), set_text },
	{ "lang", "a list of languages", AT(scan.only_languages), add_languages },
	{ "lang-exclude", "a list of languages", AT(scan.excluded_languages), add_languages },
	{ "no-compress", NULL, AT(no_compress), set_flag },
	{ "no-flatten-arrays", NULL, AT(flattening), set_no_flattening },
	{ "output", "a path", AT(output), set_text },
	{ "parent", "a path", AT(formats[D2C_FORMAT_BTF].parent), set_parents },
	{ "pointer-tags", "pointee|self", AT(scan.pointer_tags), set_choice },
	{ "reader", "native|libdwarf", AT(scan.reader), set_choice },
	{ "replace-btf", NULL, AT(replace_btf), set_flag },
	{ "root", "a path", AT(scan.root), set_text },
	{ "strip-signature", NULL, AT(strip_signature), set_flag },
	{ "symbol-rules", "auto|exact|kernel", AT(records.rules), set_choice },
	{ "vars", "all|percpu|none", AT(records.variables), set_choice },
};

const struct d2c_option *d2c_find_option(const char *name)
{
	for (size_t i = 0; i < D2C_OPTION_COUNT; i++)
		if (strcmp(d2c_options[i].name, name) == 0)
			return &d2c_options[i];
	return NULL;
}

bool d2c_set_option(struct d2c_convert_options *options, const struct d2c_option *option,
		    const char *value, struct d2c_error *err)
{
	if (!value != !option->takes)
		return d2c_fail(err, "takes %s", option->takes ? option->takes : "no value");
	return option->set(&(struct d2c_setting){ options, (char *)options + option->offset, value,
						  option->takes, err });
}

const char *d2c_option_text(const struct d2c_convert_options *options,
			    const struct d2c_option *option)
{
	const char *text = NULL;

	if (option->set == set_text || option->set == set_parents)
		memcpy((void *)&text, (const char *)options + option->offset, sizeof(text));
	return text;
}
