/* dwarf2ctf-pahole: the convert command, under the arguments that Linux's build gives pahole. */
#include "cli/cli.h"
#include "cli/conversion.h"
#include "cli/convert_arguments.h"
#include "cli/options.h"
#include "support/texts.h"
#include "support/threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/*
 * kbuild picks its flags by this number. An older one would have features withheld, and a newer
 * one promises record kinds that we do not write.
 */
#define PAHOLE_MAJOR "1"
#define PAHOLE_MINOR "31"

static const char help[] =
	"Usage: dwarf2ctf-pahole -J [OPTION]... FILE\n"
	"Write BTF from a file's DWARF, with the arguments that Linux's build gives pahole:\n"
	"  make PAHOLE=dwarf2ctf-pahole\n"
	"\n"
	"  -J, --btf_encode             write a .BTF section into FILE\n"
	"  --btf_encode_detached=OUT    write bare BTF to OUT instead\n"
	"  --btf_base=BASE              write split BTF against an object or a bare file\n"
	"  --btf_features=LIST          use only these features; +LIST adds to the default ones\n"
	"  --btf_features_strict=LIST   the same, but fail on a feature that is not supported\n"
	"  --supported_btf_features     list the features\n"
	"  --lang=LIST                  read only the units in these languages\n"
	"  --lang_exclude=LIST          leave out the units in these languages\n"
	"  -j[N], --jobs[=N]            use at most N threads (default: one for each CPU)\n"
	"  -V, --verbose                name all that is left out, and time each stage\n"
	"  --version, --numeric_version the version of pahole that this stands in for\n"
	"\n"
	"The older flags work too: --btf_gen_floats, --btf_gen_all, --btf_gen_optimized,\n"
	"--btf_attributes, --btf_encode_force, --reproducible_build, and\n"
	"--skip_encoding_btf_{vars,decl_tag,type_tag,enum64,inconsistent_proto}.\n"
	"DWARF2CTF_FLAGS may hold options of dwarf2ctf itself, such as --ctf.\n";

/* What pahole exits with after a bad argument. */
enum {
	D2C_PAHOLE_EXIT_USAGE = 64
};

enum feature {
	ALWAYS_ON = 0, /* asks for what we do anyway */
	VAR = 1 << 0,
	FLOAT = 1 << 1,
	DECL_TAG = 1 << 2,
	TYPE_TAG = 1 << 3,
	ENUM64 = 1 << 4,
	DECL_TAG_KFUNCS = 1 << 5,
	DISTILLED_BASE = 1 << 6,
	GLOBAL_VAR = 1 << 7,
	ATTRIBUTES = 1 << 8,

	WHEN_NONE_LISTED = VAR | DECL_TAG | TYPE_TAG | ENUM64,
	DEFAULT_LIST = WHEN_NONE_LISTED | FLOAT | DECL_TAG_KFUNCS,
};

static const struct {
	const char *name;
	unsigned bit;
} features[] = {
	{ "encode_force", ALWAYS_ON },
	{ "var", VAR },
	{ "float", FLOAT },
	{ "decl_tag", DECL_TAG },
	{ "type_tag", TYPE_TAG },
	{ "enum64", ENUM64 },
	{ "optimized_func", ALWAYS_ON },
	{ "consistent_func", ALWAYS_ON },
	{ "decl_tag_kfuncs", DECL_TAG_KFUNCS },
	{ "reproducible_build", ALWAYS_ON },
	{ "distilled_base", DISTILLED_BASE },
	{ "global_var", GLOBAL_VAR },
	{ "attributes", ATTRIBUTES },
};

enum {
	OPTION_BASE = D2C_FIRST_LONG_OPTION,
	OPTION_DETACHED,
	OPTION_FEATURES,
	OPTION_FEATURES_STRICT,
	OPTION_LANG,
	OPTION_LANG_EXCLUDE,
	OPTION_NUMERIC_VERSION,
	OPTION_SUPPORTED,
	OPTION_VERSION,
	/* The older flags: one of these two, with the feature in the bits below. */
	TURN_ON = 1 << 16,
	TURN_OFF = 1 << 17,
};

static const struct option long_options[] = {
	{ "btf_attributes", no_argument, NULL, TURN_ON | ATTRIBUTES },
	{ "btf_base", required_argument, NULL, OPTION_BASE },
	{ "btf_encode", no_argument, NULL, 'J' },
	{ "btf_encode_detached", required_argument, NULL, OPTION_DETACHED },
	{ "btf_encode_force", no_argument, NULL, TURN_ON | ALWAYS_ON },
	{ "btf_features", required_argument, NULL, OPTION_FEATURES },
	{ "btf_features_strict", required_argument, NULL, OPTION_FEATURES_STRICT },
	{ "btf_gen_all", no_argument, NULL, TURN_ON | FLOAT },
	{ "btf_gen_floats", no_argument, NULL, TURN_ON | FLOAT },
	{ "btf_gen_optimized", no_argument, NULL, TURN_ON | ALWAYS_ON },
	{ "help", no_argument, NULL, 'h' },
	{ "jobs", optional_argument, NULL, 'j' },
	{ "lang", required_argument, NULL, OPTION_LANG },
	{ "lang_exclude", required_argument, NULL, OPTION_LANG_EXCLUDE },
	{ "numeric_version", no_argument, NULL, OPTION_NUMERIC_VERSION },
	{ "reproducible_build", no_argument, NULL, TURN_ON | ALWAYS_ON },
	{ "skip_encoding_btf_decl_tag", no_argument, NULL, TURN_OFF | DECL_TAG },
	{ "skip_encoding_btf_enum64", no_argument, NULL, TURN_OFF | ENUM64 },
	{ "skip_encoding_btf_inconsistent_proto", no_argument, NULL, TURN_ON | ALWAYS_ON },
	{ "skip_encoding_btf_type_tag", no_argument, NULL, TURN_OFF | TYPE_TAG },
	{ "skip_encoding_btf_vars", no_argument, NULL, TURN_OFF | VAR },
	{ "supported_btf_features", no_argument, NULL, OPTION_SUPPORTED },
	{ "verbose", no_argument, NULL, 'V' },
	{ "version", no_argument, NULL, OPTION_VERSION },
	{ 0 },
};

struct reading {
	struct d2c_convert_arguments *arguments;
	unsigned features;
	bool has_list, encodes;
};

/* What the functions below give when the command line goes on; else they give an exit status. */
enum {
	GO_ON = -1
};

static bool add_feature(struct reading *reading, const char *name, size_t length)
{
	/* pahole 1.26 called the default list "all". */
	if (d2c_spells(name, length, "default") || d2c_spells(name, length, "all")) {
		reading->features |= DEFAULT_LIST;
		return true;
	}
	for (size_t i = 0; i < D2C_COUNT_OF(features); i++)
		if (d2c_spells(name, length, features[i].name)) {
			reading->features |= features[i].bit;
			return true;
		}
	return false;
}

/* kbuild counts on unknown names being passed over, so that it need not test the version. */
static int add_features(struct reading *reading, const char *list, bool strict)
{
	if (!reading->has_list)
		reading->features = 0;
	reading->has_list = true;
	if (*list == '+') {
		reading->features |= DEFAULT_LIST;
		list++;
	}
	for (size_t length; *(list += strspn(list, ",")); list += length) {
		length = strcspn(list, ",");
		if (!add_feature(reading, list, length) && strict)
			return d2c_print_failure(
				NULL,
				"the feature '%.*s' is not supported; see --supported_btf_features",
				(int)length, list);
	}
	return GO_ON;
}

static int print_features(void)
{
	for (size_t i = 0; i < D2C_COUNT_OF(features); i++)
		printf("%s%c", features[i].name, i + 1 < D2C_COUNT_OF(features) ? ',' : '\n');
	return D2C_EXIT_DONE;
}

static int answer(const char *text)
{
	fputs(text, stdout);
	return D2C_EXIT_DONE;
}

static int refuse(const char *why)
{
	d2c_usage_error(NULL, "%s", why);
	return D2C_PAHOLE_EXIT_USAGE;
}

static int go_on_if(bool parsed)
{
	return parsed ? GO_ON : D2C_PAHOLE_EXIT_USAGE;
}

static int read_option(struct reading *reading, int option, const char *value)
{
	struct d2c_convert_options *options = &reading->arguments->options;

	switch (option) {
	case 'J':
		reading->encodes = true;
		return GO_ON;
	case 'V':
		reading->arguments->verbose = true;
		return GO_ON;
	case 'h':
		return answer(help);
	case 'j':
		/* kbuild repeats -j, and a bare one does not undo a count. */
		return go_on_if(!value || d2c_parse_number(NULL, "-j", value, 0, UINT16_MAX,
							   &options->threads));
	case OPTION_BASE:
		options->formats[D2C_FORMAT_BTF].parent = value;
		return GO_ON;
	case OPTION_DETACHED:
		options->formats[D2C_FORMAT_BTF].file = value;
		reading->encodes = true;
		return GO_ON;
	case OPTION_FEATURES:
	case OPTION_FEATURES_STRICT:
		return add_features(reading, value, option == OPTION_FEATURES_STRICT);
	case OPTION_LANG:
		return go_on_if(d2c_parse_scan_option(NULL, "lang", value, &options->scan));
	case OPTION_LANG_EXCLUDE:
		return go_on_if(d2c_parse_scan_option(NULL, "lang-exclude", value, &options->scan));
	case OPTION_NUMERIC_VERSION:
		return answer(PAHOLE_MAJOR PAHOLE_MINOR "\n");
	case OPTION_SUPPORTED:
		return print_features();
	case OPTION_VERSION:
		return answer("v" PAHOLE_MAJOR "." PAHOLE_MINOR "\n");
	case D2C_BAD_OPTION:
		return D2C_PAHOLE_EXIT_USAGE;
	default:
		if (option & TURN_ON)
			reading->features |= (unsigned)option & ~(unsigned)TURN_ON;
		else
			reading->features &= ~(unsigned)option;
		return GO_ON;
	}
}

static void apply_features(struct d2c_convert_options *options, unsigned on)
{
	options->formats[D2C_FORMAT_BTF].wanted = true;
	options->threads = D2C_MIN(options->threads, D2C_MAX_THREADS);
	/* kbuild resolves the ids afterwards. */
	options->replace_btf = true;
	options->flattening = D2C_FLATTEN_ALWAYS;
	options->distill_base = (on & DISTILLED_BASE) && !options->formats[D2C_FORMAT_BTF].file;
	options->btf = (struct d2c_btf_options){
		.no_floats = !(on & FLOAT),
		.no_enum64 = !(on & ENUM64),
		.no_type_tags = !(on & TYPE_TAG),
		.no_decl_tags = !(on & DECL_TAG),
	};
	options->records = (struct d2c_record_options){
		.variables = on & VAR ? D2C_VARIABLES_PERCPU : D2C_VARIABLES_NONE,
		.rules = D2C_RULES_KERNEL,
		.no_kfunc_tags = !(on & DECL_TAG_KFUNCS),
		.kfunc_attributes = on & ATTRIBUTES,
	};
	if (on & GLOBAL_VAR)
		options->records.variables = D2C_VARIABLES_ALL;
}

static int read_flags(int argc, char **argv, struct d2c_convert_arguments *arguments)
{
	struct reading reading = { .arguments = arguments, .features = WHEN_NONE_LISTED };
	const struct d2c_format_options *btf = &arguments->options.formats[D2C_FORMAT_BTF];
	struct stat file;
	int option;

	while ((option = d2c_next_option(NULL, argc, argv, "Jj::V", long_options)) != -1) {
		int status = read_option(&reading, option, optarg);

		if (status != GO_ON)
			return status;
	}
	if (!reading.encodes)
		return refuse("-J or --btf_encode_detached is needed; to print types, use "
			      "'dwarf2ctf show'");
	if (optind != argc - 1)
		return refuse(optind == argc ? "no file is named" : "only one file may be named");
	if (stat(argv[optind], &file) == 0 && S_ISDIR(file.st_mode))
		return refuse("a directory is named; to convert what it holds, use dwarf2ctf");
	if ((reading.features & DISTILLED_BASE) && !btf->parent && !btf->file)
		return refuse("the feature distilled_base needs --btf_base");
	arguments->paths = argv + optind;
	arguments->path_count = 1;
	apply_features(&arguments->options, reading.features);
	return GO_ON;
}

static bool read_pahole_flags(int argc, char **argv, struct d2c_convert_arguments *arguments,
			      int *status)
{
	*status = read_flags(argc, argv, arguments);
	return *status == GO_ON;
}

#define FLAGS_VARIABLE "DWARF2CTF_FLAGS"

/* The words of a text, as main() would get them. A zeroed one is empty. */
struct words {
	char *text;
	D2C_ARRAY(char *) list;
};

static bool split(const char *text, char *program, struct words *words)
{
	char *rest, *word;

	words->text = strdup(text);
	if (!words->text || !D2C_PUSH(&words->list, program))
		return false;
	for (rest = words->text; (word = strtok_r(rest, " \t\n", &rest));)
		if (!D2C_PUSH(&words->list, word))
			return false;
	return D2C_PUSH(&words->list, NULL);
}

/* The environment's options win, except that its --parent is for CTF: kbuild names BTF's base. */
static bool add_native_options(const struct words *words, struct d2c_convert_arguments *arguments)
{
	struct d2c_convert_arguments both = *arguments;

	if (!d2c_parse_convert_arguments((int)words->list.count - 1, words->list.at, &both))
		return false;
	if (both.path_count) {
		d2c_usage_error(NULL, FLAGS_VARIABLE " takes only options, not '%s'",
				both.paths[0]);
		return false;
	}
	both.options.formats[D2C_FORMAT_BTF].parent =
		arguments->options.formats[D2C_FORMAT_BTF].parent;
	both.paths = arguments->paths;
	both.path_count = arguments->path_count;
	*arguments = both;
	return true;
}

static int run(int argc, char **argv, struct words *words)
{
	struct d2c_convert_arguments arguments = { .in_build = true };
	const char *flags = getenv(FLAGS_VARIABLE);
	const char *conflict;
	int status;

	if (!read_pahole_flags(argc, argv, &arguments, &status))
		return status;
	if (!split(flags ? flags : "", argv[0], words))
		return d2c_print_failure(NULL, "out of memory");
	if (!add_native_options(words, &arguments))
		return D2C_PAHOLE_EXIT_USAGE;
	conflict = d2c_find_argument_conflict(&arguments);
	if (conflict) {
		d2c_usage_error(NULL, "%s", conflict);
		return D2C_PAHOLE_EXIT_USAGE;
	}
	return d2c_run_conversion(&arguments);
}

int main(int argc, char **argv)
{
	struct words words = { 0 };
	int status;

	d2c_cli_start();
	status = run(argc, argv, &words);
	free(words.text);
	free(words.list.at);
	return d2c_cli_finish(status);
}
