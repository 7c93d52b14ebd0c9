/* dwarf2ctf-pahole: the convert command, under the arguments that Linux's build gives pahole. */
#include "cli/command.h"
#include "cli/conversion.h"
#include "dwarf/options.h"
#include "inspect/text.h"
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
#define PAHOLE_MINOR "32"

#define FLAGS_VARIABLE "DWARF2CTF_FLAGS"

static const char usage[] =
	"Usage: dwarf2ctf-pahole -J [OPTION]... FILE\n"
	"Write BTF from a file's DWARF, with the arguments that Linux's build gives pahole:\n"
	"  make PAHOLE=dwarf2ctf-pahole\n";

static const char notes[] =
	FLAGS_VARIABLE " may hold options of dwarf2ctf itself, such as --ctf.\n";

/* What pahole exits with after a bad argument. */
enum {
	EXIT_MISUSE = 64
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
	LAYOUT = 1 << 9,
	INLINE = 1 << 10,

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
	{ "force_cu_merging", ALWAYS_ON },
	{ "layout", LAYOUT },
	{ "inline", INLINE },
};

struct arguments {
	struct d2c_convert_arguments convert;
	unsigned features;
	bool has_list, encodes;
	const char *class_names;   /* of -C, which is only answered with advice */
	struct d2c_buffer ignored; /* the features that we lack, with commas between */
};

#define AT(field) offsetof(struct arguments, field)

static bool add_feature(struct arguments *arguments, const char *name, size_t length)
{
	/* pahole 1.26 called the default list "all". */
	if (d2c_spells(name, length, "default") || d2c_spells(name, length, "all")) {
		arguments->features |= DEFAULT_LIST;
		return true;
	}
	for (size_t i = 0; i < D2C_COUNT_OF(features); i++)
		if (d2c_spells(name, length, features[i].name)) {
			arguments->features |= features[i].bit;
			return true;
		}
	return false;
}

/* kbuild counts on unknown names being passed over, so that it need not test the version. */
static bool add_features(const struct d2c_setting *s)
{
	struct arguments *arguments = s->options;
	bool strict = s->option->constant;
	const char *list = s->value;

	if (!arguments->has_list)
		arguments->features = 0;
	arguments->has_list = true;
	if (*list == '+') {
		arguments->features |= DEFAULT_LIST;
		list++;
	}
	for (size_t length; *(list += strspn(list, ",")); list += length) {
		length = strcspn(list, ",");
		if (add_feature(arguments, list, length))
			continue;
		if (strict)
			return d2c_end_call(
				s, d2c_print_failure(NULL,
						     "the feature '%.*s' is not supported; see "
						     "--supported_btf_features",
						     (int)length, list));
		d2c_put_format(&arguments->ignored, "%s%.*s", arguments->ignored.size ? ", " : "",
			       (int)length, list);
	}
	return true;
}

static bool remove_bits(const struct d2c_setting *s)
{
	*(unsigned *)s->field &= ~s->option->constant;
	return true;
}

static bool set_detached(const struct d2c_setting *s)
{
	struct arguments *arguments = s->options;

	arguments->encodes = true;
	return d2c_set_text(s);
}

static bool answer_features(const struct d2c_setting *s)
{
	for (size_t i = 0; i < D2C_COUNT_OF(features); i++)
		printf("%s%c", features[i].name, i + 1 < D2C_COUNT_OF(features) ? ',' : '\n');
	return d2c_end_call(s, D2C_EXIT_DONE);
}

static bool answer_version(const struct d2c_setting *s)
{
	bool is_numeric = s->option->constant;

	puts(is_numeric ? PAHOLE_MAJOR PAHOLE_MINOR : "v" PAHOLE_MAJOR "." PAHOLE_MINOR);
	return d2c_end_call(s, D2C_EXIT_DONE);
}

static const struct d2c_option rows[] = {
	{ "btf_encode", 'J', .set = d2c_set_flag, AT(encodes), "Write a .BTF section into FILE." },
	{ "btf_encode_detached", .takes = "OUT", set_detached,
	  AT(convert.options.formats.requests[D2C_FORMAT_BTF].file),
	  "Write bare BTF to OUT instead." },
	{ "btf_base", .takes = "BASE", d2c_set_text,
	  AT(convert.options.formats.requests[D2C_FORMAT_BTF].parent),
	  "Write split BTF against an object or a bare file." },
	{ "btf_features", .takes = "LIST", add_features,
	  .help = "Use only these features. With '+' in front, add them to the default ones. "
		  "Others are ignored, and -V names them." },
	{ "btf_features_strict", .takes = "LIST", add_features,
	  .help = "The same, but fail on a feature that is not supported.", .constant = true },
	{ "supported_btf_features", .set = answer_features, .help = "List the features." },
	{ "lang", .takes = D2C_LANGUAGE_CHOICES, d2c_add_languages,
	  AT(convert.options.scan.only_languages), .is_list = true },
	{ "lang_exclude", .takes = D2C_LANGUAGE_CHOICES, d2c_add_languages,
	  AT(convert.options.scan.excluded_languages),
	  "Read only, or leave out, the units in these languages.", .is_list = true,
	  .called = "--lang-exclude" },
	/* kbuild repeats -j, and a bare one does not undo a count. */
	{ "jobs", 'j', "N", d2c_set_number, AT(convert.options.threads),
	  "Use at most N threads, as in -j4. The default is one for each CPU that the process may "
	  "use.",
	  .highest = UINT16_MAX, .is_optional = true, .called = "-j" },
	{ "verbose", 'V', .set = d2c_set_flag, AT(convert.verbose),
	  "Name all that is left out, and time each stage." },
	{ "class_name", 'C', "NAMES", d2c_set_text, AT(class_names), .is_hidden = true,
	  .release = 1 },
	{ "version", .set = answer_version },
	{ "devel_version", .set = answer_version, .release = 1 },
	{ "numeric_version", .set = answer_version,
	  .help = "Print the version of pahole that this stands in for.", .constant = true },
	{ "help", .set = d2c_answer_help, .help = D2C_HELP_ON_HELP },
	{ 0 },
};

#define TURN_ON(feature) .set = d2c_add_bits, AT(features), .constant = feature
#define TURN_OFF(feature) .set = remove_bits, AT(features), .constant = feature

static const struct d2c_option older_rows[] = {
	{ "btf_gen_floats", TURN_ON(FLOAT) },
	{ "btf_gen_all", TURN_ON(FLOAT), .help = "Turn on the feature 'float'." },
	{ "btf_attributes", TURN_ON(ATTRIBUTES), .help = "Turn on the feature 'attributes'." },
	{ "skip_encoding_btf_vars", TURN_OFF(VAR) },
	{ "skip_encoding_btf_enum64", TURN_OFF(ENUM64) },
	{ "skip_encoding_btf_decl_tag", TURN_OFF(DECL_TAG) },
	{ "skip_encoding_btf_type_tag", TURN_OFF(TYPE_TAG),
	  .help = "Turn off the feature 'var', 'enum64', 'decl_tag' or 'type_tag'." },
	{ "btf_gen_optimized", .set = d2c_set_nothing },
	{ "btf_encode_force", .set = d2c_set_nothing },
	{ "skip_encoding_btf_inconsistent_proto", .set = d2c_set_nothing },
	{ "reproducible_build", .set = d2c_set_nothing, .help = "Accepted. These are always on." },
	{ 0 },
};

static const struct d2c_option_group groups[] = {
	{ "Options", .rows = rows },
	{ "Older flags", .rows = older_rows },
	{ 0 },
};

static void apply_features(struct d2c_convert_options *options, unsigned on)
{
	options->formats.requests[D2C_FORMAT_BTF].named = true;
	options->scan.inline_sites = on & INLINE;
	options->threads = D2C_MIN(options->threads, D2C_MAX_THREADS);
	options->formats.btf = (struct d2c_btf_options){
		.replace = true, /* kbuild resolves the ids afterwards */
		.for_linux = true,
		/* Split BTF goes by its base's. */
		.layout = (on & LAYOUT) && !options->formats.requests[D2C_FORMAT_BTF].parent,
		.distill_base =
			(on & DISTILLED_BASE) && !options->formats.requests[D2C_FORMAT_BTF].file,
		.no_floats = !(on & FLOAT),
		.no_enum64 = !(on & ENUM64),
		.no_type_tags = !(on & TYPE_TAG),
		.no_decl_tags = !(on & DECL_TAG),
	};
	options->formats.records = (struct d2c_record_options){
		.variables = on & VAR ? D2C_VARIABLES_PERCPU : D2C_VARIABLES_NONE,
		.rules = D2C_RULES_KERNEL,
		.no_kfunc_tags = !(on & DECL_TAG_KFUNCS),
		.kfunc_attributes = on & ATTRIBUTES,
	};
	if (on & GLOBAL_VAR)
		options->formats.records.variables = D2C_VARIABLES_ALL;
}

/* Why pahole's own arguments will not do, or NULL. */
static const char *find_misuse(const struct d2c_call *call, const struct arguments *arguments)
{
	const struct d2c_request *btf =
		&arguments->convert.options.formats.requests[D2C_FORMAT_BTF];
	struct stat file;

	if (!arguments->encodes)
		return "-J or --btf_encode_detached is needed; to print types, use 'dwarf2ctf "
		       "show'";
	if (call->operand_count != 1)
		return call->operand_count ? "only one file may be named" : "no file is named";
	if (stat(call->operands[0], &file) == 0 && S_ISDIR(file.st_mode))
		return "a directory is named; to convert what it holds, use dwarf2ctf";
	if ((arguments->features & DISTILLED_BASE) && !btf->parent && !btf->file)
		return "the feature distilled_base needs --btf_base";
	return NULL;
}

static int refuse(const char *why)
{
	d2c_usage_error(NULL, "%s", why);
	return EXIT_MISUSE;
}

static int refer_to_show(const struct d2c_call *call, const struct arguments *arguments)
{
	const char *base = arguments->convert.options.formats.requests[D2C_FORMAT_BTF].parent;
	struct d2c_buffer line = { 0 };

	d2c_put_format(&line, "-C is not supported; use: dwarf2ctf show%s",
		       base ? " --parent" : "");
	if (base)
		d2c_put_shell_word(&line, base);
	if (call->operand_count)
		d2c_put_shell_word(&line, call->operands[0]);
	d2c_put_shell_word(&line, arguments->class_names);
	refuse(line.failed ? "out of memory" : d2c_buffer_text(&line));
	d2c_buffer_free(&line);
	return EXIT_MISUSE;
}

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
static int convert(const struct words *words, struct d2c_convert_arguments *arguments)
{
	static const struct d2c_command native = { .groups = d2c_conversion_groups };
	struct d2c_call call = { &native, (int)words->list.count - 1, .argv = words->list.at };
	const char *base = arguments->options.formats.requests[D2C_FORMAT_BTF].parent, *conflict;

	if (!d2c_read_options(&call, arguments))
		return EXIT_MISUSE;
	if (call.operand_count) {
		d2c_usage_error(NULL, FLAGS_VARIABLE " takes only options, not '%s'",
				call.operands[0]);
		return EXIT_MISUSE;
	}
	arguments->options.formats.requests[D2C_FORMAT_BTF].parent = base;
	conflict = d2c_find_argument_conflict(arguments);
	return conflict ? refuse(conflict) : d2c_run_conversion(arguments);
}

static int encode(struct d2c_call *call, struct arguments *arguments)
{
	const char *flags = getenv(FLAGS_VARIABLE), *misuse = find_misuse(call, arguments);
	struct words words = { 0 };
	int status;

	if (arguments->class_names)
		return refer_to_show(call, arguments);
	if (misuse)
		return refuse(misuse);
	if (arguments->convert.verbose && arguments->ignored.size)
		d2c_print_note(NULL, "ignored the features that are not supported: %s",
			       d2c_buffer_text(&arguments->ignored));
	arguments->convert.paths = call->operands;
	arguments->convert.path_count = 1;
	apply_features(&arguments->convert.options, arguments->features);
	if (!arguments->ignored.failed && split(flags ? flags : "", call->argv[0], &words))
		status = convert(&words, &arguments->convert);
	else
		status = d2c_print_failure(NULL, "out of memory");
	free(words.text);
	free(words.list.at);
	return status;
}

static int run(struct d2c_call *call)
{
	struct arguments arguments = { .convert.in_build = true, .features = WHEN_NONE_LISTED };
	int status = d2c_read_options(call, &arguments) ? encode(call, &arguments) : call->status;

	d2c_buffer_free(&arguments.ignored);
	d2c_convert_options_free(&arguments.convert.options);
	return status;
}

int main(int argc, char **argv)
{
	static const struct d2c_command command = {
		.usage = usage, groups, notes, run, EXIT_MISUSE
	};

	return d2c_main((struct d2c_call){ &command, argc, .argv = argv });
}
