/* The public interface for options, which go by the names that the command gives them. */
#include "converter/library.h"
#include "support/threads.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct setting {
	struct dwarf2ctf_options *options;
	void *field;
	const char *value, *choices;
	struct d2c_error *err;
};

static bool set_flag(const struct setting *s)
{
	*(bool *)s->field = true;
	return true;
}

static bool keep_text(struct dwarf2ctf_options *options, const char **field, const char *text,
		      struct d2c_error *err)
{
	const char *copy = d2c_arena_copy_text(&options->texts, text, strlen(text));

	if (!copy)
		return d2c_fail_memory(err);
	*field = copy;
	return true;
}

static bool set_text(const struct setting *s)
{
	return keep_text(s->options, (const char **)s->field, s->value, s->err);
}

/* What follows the first separator in the text; NULL if there is none. */
static const char *after(const char *text, char separator)
{
	const char *found = strchr(text, separator);

	return found ? found + 1 : NULL;
}

static bool find_choice(const struct setting *s, const char *word, size_t length,
			unsigned *position)
{
	unsigned index = 0;

	for (const char *at = s->choices; at; at = after(at, '|'), index++) {
		if (strcspn(at, "|") == length && memcmp(at, word, length) == 0) {
			*position = index;
			return true;
		}
	}
	return d2c_fail(s->err, "takes %s, not '%.*s'", s->choices, (int)length, word);
}

/* The field is an enum whose values are in the order of the choices. */
static bool set_choice(const struct setting *s)
{
	return find_choice(s, s->value, strlen(s->value), s->field);
}

static bool set_ctf_version(const struct setting *s)
{
	unsigned *version = s->field;

	if (!set_choice(s))
		return false;
	*version += *version != 0;
	return true;
}

static bool set_flattening(const struct setting *s)
{
	*(enum d2c_flattening *)s->field = D2C_FLATTEN_ALWAYS;
	return true;
}

static bool set_no_flattening(const struct setting *s)
{
	*(enum d2c_flattening *)s->field = D2C_FLATTEN_NEVER;
	return true;
}

static bool add_languages(const struct setting *s)
{
	return d2c_languages_add(s->field, s->value, s->err);
}

static bool leave_out_of_btf(const struct setting *s)
{
	struct d2c_btf_options *btf = s->field;
	bool *const flags[] = { &btf->no_floats, &btf->no_enum64, &btf->no_type_tags,
				&btf->no_decl_tags, &s->options->convert.records.no_kfunc_tags };

	for (const char *word = s->value; word; word = after(word, ',')) {
		unsigned choice;

		if (!find_choice(s, word, strcspn(word, ","), &choice))
			return false;
		*flags[choice] = true;
	}
	return true;
}

static bool set_threads(const struct setting *s)
{
	char *end;
	unsigned long count = strtoul(s->value, &end, 10);

	if (!isdigit((unsigned char)*s->value) || *end || count < 1 || count > D2C_MAX_THREADS)
		return d2c_fail(s->err, "takes a number from 1 to %d, not '%s'", D2C_MAX_THREADS,
				s->value);
	*(unsigned *)s->field = (unsigned)count;
	return true;
}

#define AT(field) offsetof(struct dwarf2ctf_options, convert.field)

static const struct option_row {
	const char *name;
	bool (*set)(const struct setting *s);
	size_t offset;
	const char *takes; /* NULL for no value */
} rows[] = {
	{ "btf", set_flag, AT(formats[D2C_FORMAT_BTF].wanted), NULL },
	{ "btf-file", set_text, AT(formats[D2C_FORMAT_BTF].file), "a path" },
	{ "btf-without", leave_out_of_btf, AT(btf), "float|enum64|type-tag|decl-tag|kfunc-tag" },
	{ "ctf", set_flag, AT(formats[D2C_FORMAT_CTF].wanted), NULL },
	{ "ctf-file", set_text, AT(formats[D2C_FORMAT_CTF].file), "a path" },
	{ "ctf-version", set_ctf_version, AT(ctf_version), "auto|2|3" },
	{ "debug-dir", set_text, AT(scan.debug_dir), "a path" },
	{ "debug-file", set_text, AT(debug_file), "a path" },
	{ "distill-base", set_flag, AT(distill_base), NULL },
	{ "dwarf", set_flag, offsetof(struct dwarf2ctf_options, dwarf), NULL },
	{ "dynsym", set_flag, AT(dynsym), NULL },
	{ "flatten-arrays", set_flattening, AT(flattening), NULL },
	{ "jobs", set_threads, AT(threads), "a number" },
	{ "kfunc-attributes", set_flag, AT(records.kfunc_attributes), NULL },
	{ "label", set_text, AT(label), "a text" },
	{ "lang", add_languages, AT(scan.only_languages), "a list of languages" },
	{ "lang-exclude", add_languages, AT(scan.excluded_languages), "a list of languages" },
	{ "no-compress", set_flag, AT(no_compress), NULL },
	{ "no-flatten-arrays", set_no_flattening, AT(flattening), NULL },
	{ "output", set_text, AT(output), "a path" },
	{ "parent", set_text, AT(formats[D2C_FORMAT_BTF].parent), "a path" },
	{ "pointer-tags", set_choice, AT(scan.pointer_tags), "pointee|self" },
	{ "reader", set_choice, AT(scan.reader), "native|libdwarf" },
	{ "replace-btf", set_flag, AT(replace_btf), NULL },
	{ "root", set_text, AT(scan.root), "a path" },
	{ "strip-signature", set_flag, AT(strip_signature), NULL },
	{ "symbol-rules", set_choice, AT(records.rules), "auto|exact|kernel" },
	{ "vars", set_choice, AT(records.variables), "all|percpu|none" },
};

static bool set_option(struct dwarf2ctf_options *options, const char *name, const char *value,
		       struct d2c_error *err)
{
	for (const struct option_row *row = rows; row < rows + D2C_COUNT_OF(rows); row++) {
		if (strcmp(row->name, name) != 0)
			continue;
		if (!value != !row->takes)
			return d2c_fail(err, "takes %s", row->takes ? row->takes : "no value");
		return row->set(&(struct setting){ options, (char *)options + row->offset, value,
						   row->takes, err });
	}
	return d2c_fail(err, "no such option");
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
	if (!from)
		return true;
	*to = (struct dwarf2ctf_options){ .convert = from->convert, .dwarf = from->dwarf };
	for (size_t i = 0; i < D2C_COUNT_OF(rows); i++) {
		const char **text;

		if (rows[i].set != set_text)
			continue;
		text = (const char **)((char *)to + rows[i].offset);
		if (*text && !keep_text(to, text, *text, err))
			return false;
	}
	/* One option names the parent for both formats. */
	to->convert.formats[D2C_FORMAT_CTF].parent = to->convert.formats[D2C_FORMAT_BTF].parent;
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
