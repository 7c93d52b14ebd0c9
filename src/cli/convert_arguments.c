#include "cli/convert_arguments.h"

#include "cli/cli.h"

#include <string.h>

enum {
	OPTION_BTF = D2C_FIRST_LONG_OPTION,
	OPTION_BTF_FILE,
	OPTION_BTF_WITHOUT,
	OPTION_CTF,
	OPTION_CTF_FILE,
	OPTION_CTF_VERSION,
	OPTION_DEBUG_DIR,
	OPTION_DEBUG_FILE,
	OPTION_DISTILL_BASE,
	OPTION_DYNSYM,
	OPTION_FLATTEN_ARRAYS,
	OPTION_JSON,
	OPTION_KFUNC_ATTRIBUTES,
	OPTION_LABEL,
	OPTION_LANG,
	OPTION_LANG_EXCLUDE,
	OPTION_NO_COMPRESS,
	OPTION_NO_FLATTEN_ARRAYS,
	OPTION_PARENT,
	OPTION_POINTER_TAGS,
	OPTION_READER,
	OPTION_REPLACE_BTF,
	OPTION_ROOT,
	OPTION_STRIP_SIGNATURE,
	OPTION_SYMBOL_RULES,
	OPTION_VARS,
};

static const struct option long_options[] = {
	{ "btf", no_argument, NULL, OPTION_BTF },
	{ "btf-file", required_argument, NULL, OPTION_BTF_FILE },
	{ "btf-without", required_argument, NULL, OPTION_BTF_WITHOUT },
	{ "ctf", no_argument, NULL, OPTION_CTF },
	{ "ctf-file", required_argument, NULL, OPTION_CTF_FILE },
	{ "ctf-version", required_argument, NULL, OPTION_CTF_VERSION },
	{ "debug-dir", required_argument, NULL, OPTION_DEBUG_DIR },
	{ "debug-file", required_argument, NULL, OPTION_DEBUG_FILE },
	{ "distill-base", no_argument, NULL, OPTION_DISTILL_BASE },
	{ "dynsym", no_argument, NULL, OPTION_DYNSYM },
	{ "flatten-arrays", no_argument, NULL, OPTION_FLATTEN_ARRAYS },
	{ "help", no_argument, NULL, 'h' },
	{ "jobs", required_argument, NULL, 'j' },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "kfunc-attributes", no_argument, NULL, OPTION_KFUNC_ATTRIBUTES },
	{ "label", required_argument, NULL, OPTION_LABEL },
	{ "lang", required_argument, NULL, OPTION_LANG },
	{ "lang-exclude", required_argument, NULL, OPTION_LANG_EXCLUDE },
	{ "no-compress", no_argument, NULL, OPTION_NO_COMPRESS },
	{ "no-flatten-arrays", no_argument, NULL, OPTION_NO_FLATTEN_ARRAYS },
	{ "output", required_argument, NULL, 'o' },
	{ "parent", required_argument, NULL, OPTION_PARENT },
	{ "pointer-tags", required_argument, NULL, OPTION_POINTER_TAGS },
	{ "quiet", no_argument, NULL, 'q' },
	{ "reader", required_argument, NULL, OPTION_READER },
	{ "replace-btf", no_argument, NULL, OPTION_REPLACE_BTF },
	{ "root", required_argument, NULL, OPTION_ROOT },
	{ "strip-signature", no_argument, NULL, OPTION_STRIP_SIGNATURE },
	{ "symbol-rules", required_argument, NULL, OPTION_SYMBOL_RULES },
	{ "vars", required_argument, NULL, OPTION_VARS },
	{ "verbose", no_argument, NULL, 'v' },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

/* The flag that the option sets, or NULL. */
static bool *flag_of(struct d2c_convert_arguments *arguments, int option)
{
	struct d2c_convert_options *options = &arguments->options;

	switch (option) {
	case 'h':
		return &arguments->help;
	case 'q':
		return &arguments->quiet;
	case 'v':
		return &arguments->verbose;
	case 'V':
		return &arguments->version;
	case OPTION_JSON:
		return &arguments->json;
	case OPTION_BTF:
		return &options->formats[D2C_FORMAT_BTF].wanted;
	case OPTION_CTF:
		return &options->formats[D2C_FORMAT_CTF].wanted;
	case OPTION_DISTILL_BASE:
		return &options->distill_base;
	case OPTION_DYNSYM:
		return &options->dynsym;
	case OPTION_KFUNC_ATTRIBUTES:
		return &options->records.kfunc_attributes;
	case OPTION_NO_COMPRESS:
		return &options->no_compress;
	case OPTION_REPLACE_BTF:
		return &options->replace_btf;
	case OPTION_STRIP_SIGNATURE:
		return &options->strip_signature;
	default:
		return NULL;
	}
}

/* The text that the option sets, or NULL. */
static const char **text_of(struct d2c_convert_options *options, int option)
{
	switch (option) {
	case 'o':
		return &options->output;
	case OPTION_BTF_FILE:
		return &options->formats[D2C_FORMAT_BTF].file;
	case OPTION_CTF_FILE:
		return &options->formats[D2C_FORMAT_CTF].file;
	case OPTION_DEBUG_DIR:
		return &options->scan.debug_dir;
	case OPTION_DEBUG_FILE:
		return &options->debug_file;
	case OPTION_LABEL:
		return &options->label;
	case OPTION_ROOT:
		return &options->scan.root;
	default:
		return NULL;
	}
}

bool d2c_parse_reader(const char *command, const char *value, struct d2c_scan_options *scan)
{
	unsigned choice = 0;
	bool ok = d2c_parse_choice(command, "--reader", value, "native|libdwarf", &choice);

	scan->reader = choice;
	return ok;
}

bool d2c_parse_pointer_tags(const char *command, const char *value, struct d2c_scan_options *scan)
{
	unsigned choice = 0;
	bool ok = d2c_parse_choice(command, "--pointer-tags", value, "pointee|self", &choice);

	scan->pointer_tags = choice;
	return ok;
}

static bool leave_out_of_btf(const char *command, struct d2c_convert_options *options,
			     const char *list)
{
	bool *const flags[] = { &options->btf.no_floats, &options->btf.no_enum64,
				&options->btf.no_type_tags, &options->btf.no_decl_tags,
				&options->records.no_kfunc_tags };

	do {
		size_t length = strcspn(list, ",");
		unsigned choice;
		char word[64];

		snprintf(word, sizeof(word), "%.*s", (int)length, list);
		if (!d2c_parse_choice(command, "--btf-without", word,
				      "float|enum64|type-tag|decl-tag|kfunc-tag", &choice))
			return false;
		*flags[choice] = true;
		list += length;
	} while (*list++);
	return true;
}

bool d2c_parse_languages(const char *command, const char *option, const char *list,
			 struct d2c_languages *set)
{
	struct d2c_error err;

	if (d2c_languages_add(set, list, &err))
		return true;
	d2c_usage_error(command, "%s: %s", option, err.text);
	return false;
}

static bool set_other(const char *command, struct d2c_convert_options *options, int option,
		      const char *value)
{
	unsigned choice = 0;
	bool ok = true;

	switch (option) {
	case 'j':
		return d2c_parse_number(command, "-j", value, 1, D2C_MAX_THREADS,
					&options->threads);
	case OPTION_PARENT:
		options->formats[D2C_FORMAT_CTF].parent = value;
		options->formats[D2C_FORMAT_BTF].parent = value;
		break;
	case OPTION_FLATTEN_ARRAYS:
		options->flattening = D2C_FLATTEN_ALWAYS;
		break;
	case OPTION_NO_FLATTEN_ARRAYS:
		options->flattening = D2C_FLATTEN_NEVER;
		break;
	case OPTION_SYMBOL_RULES:
		ok = d2c_parse_choice(command, "--symbol-rules", value, "auto|exact|kernel",
				      &choice);
		options->records.rules = choice;
		break;
	case OPTION_CTF_VERSION:
		ok = d2c_parse_choice(command, "--ctf-version", value, "auto|2|3", &choice);
		options->ctf_version = choice ? choice + 1 : 0;
		break;
	case OPTION_POINTER_TAGS:
		return d2c_parse_pointer_tags(command, value, &options->scan);
	case OPTION_READER:
		return d2c_parse_reader(command, value, &options->scan);
	case OPTION_VARS:
		ok = d2c_parse_choice(command, "--vars", value, "all|percpu|none", &choice);
		options->records.variables = choice;
		break;
	case OPTION_BTF_WITHOUT:
		return leave_out_of_btf(command, options, value);
	case OPTION_LANG:
		return d2c_parse_languages(command, "--lang", value, &options->scan.only_languages);
	case OPTION_LANG_EXCLUDE:
		return d2c_parse_languages(command, "--lang-exclude", value,
					   &options->scan.excluded_languages);
	default:
		return false;
	}
	return ok;
}

bool d2c_parse_convert_arguments(const char *command, int argc, char **argv,
				 struct d2c_convert_arguments *arguments)
{
	int option;

	optind = 0; /* starts getopt afresh, since a front end has arguments of its own as well */
	while ((option = d2c_next_option(command, argc, argv, "hj:o:qvV", long_options)) != -1) {
		const char **text = text_of(&arguments->options, option);
		bool *flag = flag_of(arguments, option);

		if (flag)
			*flag = true;
		else if (text)
			*text = optarg;
		else if (!set_other(command, &arguments->options, option, optarg))
			return false;
	}
	arguments->paths = argv + optind;
	arguments->path_count = (size_t)(argc - optind);
	return true;
}
